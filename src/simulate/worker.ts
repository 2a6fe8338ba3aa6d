import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import { type SimulationTask, Simulator } from './simulator.ts';

serveInThread(pluginSet, (task: SimulationTask, plugins) => new Simulator(task, plugins));
