import { pluginSet } from '../cloud/subject.ts';
import { serveInThread } from '../cloud/workforce.ts';
import { type SimulationTask, Simulator } from './simulator.ts';

serveInThread((task: SimulationTask, pluginFiles) => new Simulator(task, pluginSet(pluginFiles)));
