package panel

import (
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The values of update.State.
const (
	stateLive    = "live"
	stateWaiting = "waiting" // no Tick has come in time
	stateNoWorld = "no_world"
	statePast    = "past"
	stateNoTick  = "no_tick" // the requested tick cannot be shown; the only warning says why
)

// update is the header of one message to a viewer; web/assets/types.js describes it to the page.
// A part that is absent has not changed. The page ships with the server, so the format is private.
type update struct {
	State  string   `json:"state"`
	Worlds []string `json:"worlds"`
	// Instance tells a world from one that takes its name later, as after a restart.
	Instance  string         `json:"instance,omitzero"`
	File      bool           `json:"file,omitzero"` // the world is a recording, with no host
	World     object         `json:"world,omitzero"`
	Tick      string         `json:"tick,omitzero"`
	Run       int            `json:"run,omitzero"`   // the run of a past tick
	Steps     []string       `json:"steps,omitzero"` // the systems of a past or a paused tick, if each was recorded
	Step      int            `json:"step,omitzero"`
	Ended     bool           `json:"ended,omitzero"`
	Paused    bool           `json:"paused"`
	Warnings  []string       `json:"warnings,omitzero"`
	Frame     *frameHeader   `json:"frame,omitzero"`
	Stats     *stats         `json:"stats,omitzero"`
	Density   *densityHeader `json:"density,omitzero"`
	Bounds    [][3]float32   `json:"bounds,omitzero"`
	Strays    int            `json:"strays,omitzero"` // how many entities are outside Bounds
	Selection *selection     `json:"selection,omitzero"`
	Cost      *cost          `json:"cost,omitzero"`

	tick int64
}

type frameHeader struct {
	// Shapes counts the items of each shape.
	Shapes    [drawq.String + 1]int `json:"shapes"`
	TextBytes int                   `json:"text_bytes"`
	Drawn     []drawq.CategoryCount `json:"drawn"`
	Labelled  []drawq.CategoryCount `json:"labelled"`
	// Unplaced counts the entities that a layer would draw if they had a position.
	Unplaced int     `json:"unplaced"`
	Legend   *legend `json:"legend,omitzero"`
	// OverlayNames has the name to print on the labels of each overlay.
	OverlayNames []string `json:"overlay_names"`

	frames *frames
}

type stats struct {
	Rows      []debugcore.Row            `json:"rows"`
	Tripwires []debugcore.TripwireStatus `json:"tripwires"`
}

type densityHeader struct {
	Area      [4]float32 `json:"area"`
	Columns   int        `json:"columns"`
	Rows      int        `json:"rows"`
	Full      uint32     `json:"full"`
	NonFinite int        `json:"non_finite"`

	counts []uint32
}

type selection struct {
	ID         string            `json:"id"`
	Gone       bool              `json:"gone,omitzero"`
	Entity     *debugcore.Entity `json:"entity,omitzero"`
	Category   string            `json:"category,omitzero"`
	Successor  *debugcore.Entity `json:"successor,omitzero"`
	Components []debugcore.Value `json:"components,omitzero"`
}

// cost is the time spent inside Tick, in milliseconds. Each job's figure is from the last time it ran.
// Total covers only the jobs that ran for this update.
type cost struct {
	Frame   float64 `json:"frame"`
	Stats   float64 `json:"stats"`
	Density float64 `json:"density"`
	Total   float64 `json:"total"`
}

// warn adds err to the warnings, unless it is nil or already there.
func (u *update) warn(err error) {
	if err != nil && !slices.Contains(u.Warnings, err.Error()) {
		u.Warnings = append(u.Warnings, err.Error())
	}
}
