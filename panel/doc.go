// Package panel shows a running world in a browser, and answers questions about it over HTTP.
//
//   - To start a server, call [Serve] and open [Server.URL]. Call the debugger's Tick in your loop.
//   - To look at the past, or for suspects, give the debugger a recorder, or serve a recorded tick; see package record.
//   - To go on looking after a run has ended, call [Server.Linger].
//   - To mount the panel on your own mux, under any prefix, call [NewHandler].
//   - To offer several worlds, or worlds that come and go, pass [WithRegistry].
//   - To choose what a viewer sees first, pass [WithSettings].
//   - To let other machines in, pass [WithToken], and [WithHosts] if they use a host name.
//   - To ask from a script, use the JSON routes under /api/; see docs/guides/panel.md. Prometheus reads /metrics.
//
// The panel never touches a world. Each question waits for the next [debugcore.Debugger.Tick],
// which answers it on the world's own goroutine; encoding and sending happen elsewhere. A past
// tick is read on the request's goroutine, and needs no Tick.
//
// Everything here except Linger may be called from any goroutine. Options copy their arguments.
package panel
