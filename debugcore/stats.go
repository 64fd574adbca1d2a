package debugcore

import (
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
	// HostedObjects is hidden for a category that declares no Hosted field.
	HostedObjects Cell `json:"hosted_objects"`
	// PoolSize is reserved and always hidden: Pooled is that number.
	PoolSize Cell `json:"pool_size"`
	// FromPool and Fresh are last tick's spawns, and hidden unless a [PoolSource] knows the key.
	FromPool Cell `json:"from_pool"`
	Fresh    Cell `json:"fresh"`
	// Note holds the declared note, or a warning.
	Note string `json:"note"`
}

// Cell is a count that may not apply. Hidden is not zero: it prints as "—", and is null in JSON.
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

// CollectStats counts the world and returns the table, written over dst. Pass the last result back
// in, and it allocates nothing.
//
// A closed debugger has no rows. If the world cannot be read there is one, whose Key is "Error" and
// whose Note says why.
func (d *Debugger) CollectStats(dst []Row) []Row {
	if d == nil {
		return dst[:0]
	}
	rows, err := read(d, loop.Stats, func(s *snapshot.Snapshot) ([]Row, error) { return d.appendRows(dst[:0], s) })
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
	counts, err := d.reader.Counter().Count(s, d.reader.Driver)
	if err != nil {
		return nil, err
	}
	for _, declared := range s.Rows {
		row := Row{Key: declared.Key, DisplayName: declared.DisplayName, Note: declared.Note}
		switch declared.Kind {
		case spec.CategoryRow:
			d.readPool(&row)
			count := counts.Categories[declared.Index]
			row.Active, row.Pooled = count.Active, count.Total-count.Active
			row.HostedObjects = Cell{count.Hosted, s.Categories[declared.Index].Hosted != nil}
		case spec.StateRow:
			row.Active = counts.States[declared.Index]
		case spec.ObjectPoolRow:
			if d.pools == nil {
				continue
			}
			idle := d.readPool(&row)
			row.Active, row.Pooled = counts.Categories[declared.Index].Hosted, idle
		}
		row.Total = row.Active + row.Pooled
		rows = append(rows, row)
	}
	return rows, nil
}

// readPool fills in a row's churn, or notes the source's panic.
func (d *Debugger) readPool(row *Row) (idle int) {
	if d.pools == nil {
		return 0
	}
	if err := loop.Guard(func() {
		if pool, known := d.pools(row.Key); known {
			row.FromPool, row.Fresh, idle = Cell{pool.FromPool, true}, Cell{pool.Fresh, true}, pool.Idle
		}
	}); err != nil {
		row.Note = "the pool source: " + err.Error()
	}
	return idle
}
