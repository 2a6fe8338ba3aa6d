export { arbitraryScenario, type ScenarioOptions } from '../../properties/arbitraries/scenario.ts';
