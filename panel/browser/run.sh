#!/bin/sh
# Runs the browser tests, or says why they were skipped. With CI=true, a skip fails.
set -eu
cd "$(dirname "$0")/../.."

skip() {
	echo "browser tests skipped: $1" >&2
	[ "${CI:-}" != true ]
	exit
}

command -v "${CHROMIUM:-chromium}" >/dev/null || skip "chromium is not on PATH; install it, or name it in CHROMIUM"
command -v node >/dev/null || skip "node is not on PATH"
[ -d node_modules/playwright-core ] || skip "their driver is not installed; run npm ci"
PROGRAMS=$(mktemp -d)
export PROGRAMS
trap 'rm -rf "$PROGRAMS"' EXIT
go build -o "$PROGRAMS/host.exe" ./panel/browser/host
node --test --test-concurrency=2 --test-reporter=spec panel/browser/*.test.js
