package debugcore

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Row is one line of the stats table.
type Row struct {
	// Key identifies the row in code, and DisplayName is for people.
	Key         string `json:"key"`
	DisplayName string `json:"display_name"`
	// Total is Active plus Pooled. A state row counts only active entities.
	Total  int `json:"total"`
	Active int `json:"active"`
	Pooled int `json:"pooled"`
	// HostedObjects is the sum of the category's Hosted field. It is hidden if there is no such field.
	HostedObjects Cell `json:"hosted_objects"`
	// PoolSize is reserved and always hidden. For the size of the pool, use Pooled.
	PoolSize Cell `json:"pool_size"`
	// FromPool and Fresh count the last tick's spawns. They are hidden unless a [PoolSource] knows the
	// row's key.
	FromPool Cell `json:"from_pool"`
	Fresh    Cell `json:"fresh"`
	// Note holds the declared note, or a warning.
	Note string `json:"note"`
}

// Cell is a count that may not apply to a row, in which case it is hidden. A hidden cell differs from
// zero: it prints as "—", and is null in JSON.
type Cell struct {
	Value int
	Shown bool
}

// String returns the number, or "—".
func (c Cell) String() string {
	if !c.Shown {
		return "—"
	}
	return strconv.Itoa(c.Value)
}

// MarshalJSON returns the number, or null.
func (c Cell) MarshalJSON() ([]byte, error) {
	if !c.Shown {
		return []byte("null"), nil
	}
	return json.Marshal(c.Value)
}

// UnmarshalJSON reads a number, or null.
func (c *Cell) UnmarshalJSON(data []byte) error {
	*c = Cell{Shown: string(data) != "null"}
	return json.Unmarshal(data, &c.Value)
}

// CollectStats counts the world's entities and returns the rows of the stats table, overwriting dst.
// If you pass the previous result as dst, it allocates nothing.
//
// A closed debugger returns no rows. If the world cannot be read, there is a single row, whose Key is
// "Error" and whose Note says why.
func (d *Debugger) CollectStats(dst []Row) []Row {
	if d == nil {
		return dst[:0]
	}
	rows, err := read(d, loop.Stats, func(s *snapshot.Snapshot) ([]Row, error) {
		return d.appendRows(dst[:0], s)
	})
	switch {
	case err == nil:
		return rows
	case errors.Is(err, ErrClosed):
		return dst[:0]
	default:
		return append(dst[:0], Row{Key: spec.ErrorRow, DisplayName: spec.ErrorRow, Note: err.Error()})
	}
}

func (d *Debugger) appendRows(rows []Row, s *snapshot.Snapshot) ([]Row, error) {
	counts, err := d.workspace.Counter().Count(s, d.workspace.Driver)
	if err != nil {
		return nil, err
	}
	for _, declared := range s.Rows {
		row := Row{Key: declared.Key, DisplayName: declared.DisplayName, Note: declared.Note}
		switch declared.Kind {
		case spec.CategoryRow:
			row.Note = cmp.Or(s.Categories[declared.Index].Active.Doubt(), row.Note)
			d.readPool(&row)
			count := counts.Categories[declared.Index]
			row.Active = count.Active
			row.Pooled = count.Total - count.Active
			row.HostedObjects = Cell{Value: count.Hosted, Shown: s.Categories[declared.Index].Hosted != nil}
		case spec.StateRow:
			row.Active = counts.States[declared.Index]
			row.Note = cmp.Or(s.States[declared.Index].When.Doubt(), row.Note)
		case spec.ObjectPoolRow:
			if d.pools == nil {
				continue
			}
			idle := d.readPool(&row)
			row.Active = counts.Categories[declared.Index].Hosted
			row.Pooled = idle
		}
		row.Total = row.Active + row.Pooled
		rows = append(rows, row)
	}
	return rows, nil
}

// readPool fills in a row's FromPool and Fresh from the pool source, and returns the number of idle
// objects. If the source panics, the panic goes in the row's Note.
func (d *Debugger) readPool(row *Row) int {
	if d.pools == nil {
		return 0
	}
	idle := 0
	err := loop.Guard(func() {
		if pool, known := d.pools(row.Key); known {
			row.FromPool = Cell{Value: pool.FromPool, Shown: true}
			row.Fresh = Cell{Value: pool.Fresh, Shown: true}
			idle = pool.Idle
		}
	})
	if err != nil {
		row.Note = "the pool source: " + err.Error()
	}
	return idle
}
