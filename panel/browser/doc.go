// Package browser holds the tests of the panel's page, which run in Chromium. It has no Go code but their host.
//
// The page is plain ES modules in panel/web, with no build step, and only these checks need Node. To learn how the
// page works, start at panel/web/assets/page.js.
//
//   - To install the pinned tools, run "npm ci".
//   - To run Biome and the TypeScript checker, run "npm run lint". To apply Biome's fixes, run "npm run format".
//   - To run all of the tests, run panel/browser/run.sh. It uses the chromium on PATH, or the one that CHROMIUM names.
//     Without Chromium or Node it says that it skipped them, which is a failure if CI=true.
//   - To run one file, run "node --test panel/browser/plots.test.js".
//   - To take docs/panel.png again, run "npm run screenshot".
//   - To check that the heap stays level while viewers scrub through the past, stall and drop, run "make soak".
//   - To measure what a viewer adds to a tick, run "go test ./bench -run - -bench Panel -benchtime 100x".
package browser
