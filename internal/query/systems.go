package query

import (
	"context"

	"github.com/massdebug/massdebug/debugcore"
)

var systems = Question{
	Name:    "systems",
	Route:   "systems",
	Summary: "show each system's time, and what it touched",
	About: "Lists the systems that were named by BeginSystem, with their times. If the file was recorded with\n" +
		"EachSystem, it also counts the entities that each created, removed and changed, and lists the fields\n" +
		"of components and resources that it wrote, with the number of ticks.",
	Examples: []Example{
		{"run.mdrec", "where does the time go?"},
		{"run.mdrec -tick 377", "what did each system do in one tick?"},
	},
	Activity: "counting",
	Reads:    ManyTicks,
	Live:     true,
	declare: func(*Request) askFunc {
		return func(ctx context.Context, in input) (Answer, error) {
			if in.world != nil {
				return liveSystems{List: append([]debugcore.SystemTime{}, in.world.Systems()...)}, nil
			}
			return in.recording.Systems(ctx)
		}
	},
}

// liveSystems has the part of a [record.Systems] that needs no recorder.
type liveSystems struct {
	Counted bool                   `json:"counted"`
	List    []debugcore.SystemTime `json:"list"`
}
