// Lets `npm start` and `npm test` work in a fresh clone, without reinstalling each time.
import { execSync } from 'node:child_process';

try {
  execSync('npm ls --include=dev', { stdio: 'ignore' });
} catch {
  execSync('npm ci --include=dev --ignore-scripts', { stdio: 'inherit' });
}
