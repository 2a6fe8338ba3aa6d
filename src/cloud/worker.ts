import { parentPort, workerData } from 'node:worker_threads';
import { compile } from './model.ts';
import { pluginSet } from './subject.ts';
import { Surveyor, type SurveyTask } from './survey.ts';
import { type WorkerData, type WorkerReply, workThrough } from './workforce.ts';

function work(data: WorkerData<SurveyTask>): WorkerReply {
  try {
    const { scenario, properties, plan } = data.task;
    const labourer = new Surveyor(compile(scenario, { properties, plugins: pluginSet(data.pluginFiles) }), plan);
    workThrough(labourer, data);
    return { result: labourer.result() };
  } catch (error) {
    return { error: (error as Error).constructor.name, message: (error as Error).message };
  }
}

parentPort?.postMessage(work(workerData));
