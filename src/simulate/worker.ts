import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import { type SimulationTask, Simulator } from './simulator.ts';

serveInThread((task: SimulationTask, pluginFiles) => new Simulator(task, pluginSet(pluginFiles)));
