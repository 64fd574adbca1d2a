package past

import (
	"io"
	"slices"
	"sync"

	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Recording is a file, or a recorder's memory. Any goroutine may use it.
type Recording struct {
	Player *replay.Player

	file File // nil for a recorder's memory

	mu    sync.Mutex
	index index
	// timeline is the last result of Timeline, which takes time for each run.
	timeline Timeline
	version  timelineVersion
	// uid is the result of numbering, as of the moment before uidEnd.
	uid    int
	uidEnd int64
	// layouts is the result of Layouts, as of so many schemas.
	layouts        []inspect.Layout
	layoutsSchemas int
}

// Live returns the recording that a recorder is adding to.
func Live(player *replay.Player) *Recording { return &Recording{Player: player} }

// File is a tape in a file, such as an mdrec.Reader. Its package stays out of programs that never open one.
type File interface {
	tape.Tape
	io.Closer
	// Damage says why the file ends early, or is nil.
	Damage() error
}

// Stored returns the recording in a file, and takes over closing it.
func Stored(file File) *Recording {
	// One world may use half of the available memory: two ticks may be in use at once, and a pass needs
	// memory of its own.
	return StoredWithin(file, sysmem.Available().Bytes/2)
}

// StoredWithin is like [Stored], given the most bytes that one world may take.
func StoredWithin(file File, limit int64) *Recording {
	player := &replay.Player{Tape: file, Limit: limit}
	return &Recording{Player: player, file: file}
}

// IsLive reports whether the recording is a recorder's memory.
func (r *Recording) IsLive() bool { return r.file == nil }

// Close frees the replayed worlds, and closes the file. It may be called again.
func (r *Recording) Close() error {
	r.Player.Close()
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

// Timeline returns all moments that the recording holds now.
func (r *Recording) Timeline() Timeline {
	r.mu.Lock()
	defer r.mu.Unlock()
	recorded := r.Player.Tape
	oldest := r.index.update(recorded)
	defined := recorded.Definitions() // after the moments, so that it has all that they refer to
	version := timelineVersion{oldest, r.index.next, len(defined.Marks)}
	if r.timeline.recorded != nil && version == r.version {
		t := r.timeline
		t.defined = &defined
		return t
	}
	t := Timeline{
		recorded: recorded,
		defined:  &defined,
		damage:   r.index.endsInGap(defined.Marks),
		live:     r.IsLive(),
		oldest:   oldest,
		sealed:   r.index.sealed,
		tail:     r.index.tail(defined.Marks, r.IsLive()),
	}
	if t.damage == nil && r.file != nil {
		t.damage = r.file.Damage()
	}
	t.findRuns()
	r.timeline = t
	r.version = version
	return t
}

// timelineVersion changes whenever the ticks or the runs of a recording may have.
type timelineVersion struct {
	oldest, end int64
	marks       int
}

// Layouts describes the types that the recording ends with. The caller must not change the result. It is empty if the
// definitions are damaged, which any question about a tick reports.
func (r *Recording) Layouts() []inspect.Layout {
	r.mu.Lock()
	defer r.mu.Unlock()
	schemas := len(r.Player.Tape.Definitions().Schemas)
	if schemas == r.layoutsSchemas {
		return r.layouts
	}
	r.layoutsSchemas = schemas
	r.layouts = nil
	if schema, err := replay.NewestSchema(r.Player.Tape); err == nil {
		r.layouts = inspect.Layouts(schema)
	}
	return r.layouts
}

// Playhead returns a playhead on a moment. It has the types of that moment, and the recording's numbering.
func (r *Recording) Playhead(at Moment) *replay.Playhead {
	names := replay.Names{Schema: replay.Own, UID: r.numbering()}
	return &replay.Playhead{Player: r.Player, Position: at.Position, Names: names, TicksUpTo: r.ticksUpTo}
}

// numbering returns the index of the guesses whose UID labels the entities at every moment. A guess can come
// late or change, and a label that one answer prints must mean the same entity in the next.
func (r *Recording) numbering() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, end := r.Player.Tape.Span(); end != r.uidEnd {
		r.uid = chooseUID(r.Player, end-1)
		r.uidEnd = end
	}
	return r.uid
}

// chooseUID takes the guess of the last moment, which has seen the most. But a world that has dwindled to a
// few entities loses its guess for lack of evidence, so then it takes the latest guess that found a UID.
func chooseUID(player *replay.Player, last int64) int {
	defined := player.Tape.Definitions()
	if len(defined.Guesses) == 0 {
		return replay.Own
	}
	if defined.World.Numbering != nil {
		return *defined.World.Numbering
	}
	latest := 0
	for i, guesses := range defined.Guesses {
		if guesses.UID.Found {
			latest = i
		}
	}
	uid := defined.Guesses[latest].UID
	if !slices.ContainsFunc(defined.Guesses, func(g spec.Guesses) bool { return g.UID != uid }) {
		return latest
	}
	var state tape.State
	if _, err := state.Read(player.Tape, last, &defined, player.Limit); err != nil {
		return latest // a question that needs the last moment will say what is wrong with it
	}
	holders := 0
	for _, table := range state.Tables {
		if table.Mask.Has(uid.Component) {
			holders += table.Len
		}
	}
	const enoughToJudge = 8
	if defined.Guesses[state.Guesses].UID.Found || holders >= enoughToJudge {
		return state.Guesses
	}
	return latest
}
