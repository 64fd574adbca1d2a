package main

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/cmd/loadgen/internal/loadgen"
	"github.com/massdebug/massdebug/internal/base/cli"
)

const introduction = `loadgen simulates a battle on the Arche ECS, debugs it on every frame, and reports the cost.

Examples:
  loadgen                                       a million entities, for about ten seconds
  loadgen -serve 127.0.0.1:8080                 watch it live in a browser
  loadgen -distance 2000 -png battle.png        a picture of the middle of the field
  loadgen -watch Agent:Health.Current -json     label the agents, and report as JSON
  loadgen -where 'Statistics.Kills >= 3'        draw and count only what matches
  loadgen -fail-on 'nan(Locating.Location)'     fail at the first broken entity
  loadgen -entities 100k -record run.mdrec      record every tick, and report the cost
  loadgen -replay run.mdrec -tick 50 -png a.png draw a recorded tick
  loadgen -duration 10m -churn 0.001            soak, and report drift
  loadgen -sweep -scene agents                  how many entities fit in 1 ms?
`

func help() string {
	var text strings.Builder
	text.WriteString(introduction)
	c := command{Config: loadgen.Defaults()}
	for _, s := range c.sections() {
		fmt.Fprintf(&text, "\n%s:\n", s.title)
		cli.ListFlags(&text, s.flags)
	}
	return text.String()
}
