package debugcore

import (
	"encoding/json"
	"errors"
	"strconv"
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
// A closed debugger has no rows. If the world cannot be read, the one row's Note says why.
func (d *Debugger) CollectStats(dst []Row) []Row {
	if d == nil {
		return dst[:0]
	}
	rows, err := d.collectStats(dst[:0])
	switch {
	case err == nil:
		return rows
	case errors.Is(err, ErrClosed):
		return dst[:0]
	default:
		return append(dst[:0], Row{Key: "Error", DisplayName: "Error", Note: err.Error()})
	}
}

func (d *Debugger) collectStats(rows []Row) (_ []Row, err error) {
	if err := d.begin(phaseStats); err != nil {
		return nil, err
	}
	defer d.end(&err)
	if err := d.census.Count(d.world); err != nil {
		return nil, err
	}

	for _, spec := range d.vocab.rows {
		row := Row{Key: spec.key, DisplayName: spec.name, Note: spec.note}
		var pool PoolStats
		if spec.kind != stateRow && d.config.pools != nil {
			pool = d.readPool(&row)
		}
		switch spec.kind {
		case categoryRow:
			tally := d.census.Categories[spec.index]
			row.Active, row.Pooled = tally.Active, tally.Total-tally.Active
			row.HostedObjects = Cell{tally.Hosted, d.world.Categories[spec.index].Hosted != nil}
		case stateRow:
			row.Active = d.census.States[spec.index]
		case objectPoolRow:
			if d.config.pools == nil {
				continue
			}
			row.Active, row.Pooled = d.census.Categories[spec.index].Hosted, pool.Idle
		}
		row.Total = row.Active + row.Pooled
		rows = append(rows, row)
	}
	return rows, nil
}

// readPool fills in a row's churn, or notes the source's panic.
func (d *Debugger) readPool(row *Row) PoolStats {
	defer func() {
		if value := recover(); value != nil {
			row.Note = "the pool source: " + panicError(value).Error()
		}
	}()
	pool, known := d.config.pools(row.Key)
	if !known {
		return PoolStats{}
	}
	row.FromPool, row.Fresh = Cell{pool.FromPool, true}, Cell{pool.Fresh, true}
	return pool
}
