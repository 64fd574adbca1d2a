// Package docs has the tests of the manual: README.md, CHANGELOG.md, BENCHMARKS.md and every page in this folder.
//
//	go test ./docs -run Pages/guides/hunting   # runs the blocks of one page
//	go test ./docs -run Links                  # checks links, anchors, and the pages that source files name
//
// The blocks of a page run in order, in a fresh folder. That folder is a stranger's module which requires this one, and
// it has run.mdrec, a recording of examples/couriers. The commands massdebug, loadgen and couriers are on PATH. A
// server must listen on 127.0.0.1:8080, for which the test puts in a free port. In any expected output, "…" stands
// for anything, and a run of spaces equals one space.
//
// # Go blocks
//
// A go block is one of three kinds. Only a whole program writes its imports.
//
//   - Statements run beside examples/testdata/stranger, with a fresh world, a debugger d, a ctx and a t. If they use
//     any other variable of an earlier block, the latest block that declares it runs first. If they declare err, it must
//     end up nil. They may return an error, and may end in an "// Output:" comment. If they serve the panel and loop
//     "for running", a client visits it.
//   - Declarations of types and functions are visible to the whole page, and to its "go test" commands. Tests,
//     benchmarks and examples among them are run, and must pass unless the page shows their "--- FAIL" line.
//   - A whole "package main" is saved as main.go. It is run, unless the page does that itself with "go run ." or
//     "go build".
//
// # Commands
//
// A console block has "$ command" lines, each followed by all that it prints. An sh block has only commands. Each
// command has a shell of its own, which stops at the first failure. It goes on in the next line if it ends in a backslash.
//
// A command must succeed, unless the reader can tell that it fails: its output shows a panic, a failed test or an error
// message; its comment says "panic" or "exit code N"; "echo $?" follows; or it is couriers, or a "massdebug diff"
// that finds a difference.
//
// A server, which is "massdebug open" or a command with -serve, is started and asked for its page. It runs until the
// next server starts, so that curl can ask it more. In an sh block, a loadgen that is given no size gets a small one.
// The table substitutes lists what cannot run in a test, and the table programs what can. All else fails.
//
// # Other blocks
//
// Blocks of text, json, yaml and sql are not run. They must not hold a "$ command" line.
package docs
