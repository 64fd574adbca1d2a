// Package panel shows a world in a browser, live or at a past tick, and answers questions about it over HTTP.
//
//   - To start a server, call [Serve] and open [Server.URL]. Call the debugger's Tick in your loop.
//   - To look at the past, or for suspects, give the debugger a recorder, or serve a recorded tick; see package record.
//   - To pause and step from the page, attach the world with [debugcore.WithControls].
//   - To go on looking after a run has ended, call [Server.Linger].
//   - To mount the panel on your own mux, under any prefix, call [NewHandler].
//   - To offer several worlds, or worlds that come and go, pass [WithRegistry].
//   - To choose what a viewer sees first, pass [WithSettings].
//   - To let one request take more or less of a Tick, pass [WithTimeLimit].
//   - To let other machines in, pass [WithToken], and [WithHosts] if they use a host name.
//   - To serve behind a proxy that has its own login, pass [WithTrustedProxy].
//   - To ask from a script, use the JSON routes under /api/. Prometheus reads /metrics. Both are described in
//     docs/reference/routes.md.
//
// The panel never touches a world. Each question waits for the next [debugcore.Debugger.Tick],
// which answers it on the world's own goroutine; encoding and sending happen elsewhere. A past
// tick is read on the request's goroutine, and needs no Tick.
//
// The page is embedded in the program, and loads nothing from elsewhere.
//
// Everything here except Linger may be called from any goroutine. Options copy their arguments.
package panel
