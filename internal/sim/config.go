package sim

import (
	"errors"
	"fmt"
)

// The scenes.
const (
	// Battle is two armies, with every kind of entity.
	Battle = "battle"
	// Agents is agents alone, spread evenly over a disc.
	Agents = "agents"
)

// MaxEntities keeps every column under 4 GiB, since Arche computes offsets in 32 bits.
const MaxEntities = 100_000_000

// ErrTooFewTypes is returned for the battle scene under Arche's tiny build tag.
var ErrTooFewTypes = errors.New(
	`the battle needs more than the 64 component types of Arche's "tiny" tag: build without it, or use the agents scene`)

// Order is the order in which the UIDs of the agents scene are stored.
type Order uint8

// The orders. Each uses the UIDs from 1 to the number of entities.
const (
	Shuffled Order = iota
	Ascending
	Descending
	// DescendingWithZeros is Descending, but with UID 0 in every 256th row.
	DescendingWithZeros
)

// Config chooses a simulation. Equal configs give equal runs, on every platform.
type Config struct {
	Scene string
	// Entities is the size of the world after every step, pooled entities included.
	Entities int
	Seed     uint64
	// Churn is the fraction of the agents that each step destroys and replaces, from 0 to 1. The battle picks
	// posts at random, so it replaces a few fewer while some are vacant.
	Churn float64
	// Order and Tables apply only to the agents scene. Tables is the number of relation tables.
	Order  Order
	Tables int
	// Rising makes the churn of the agents scene destroy the oldest agent, which has the lowest UID, and
	// give the new one a UID above all others, as a counter would.
	Rising bool
}

// Check returns the error that New would return, without building anything.
func (c Config) Check() error {
	switch {
	case c.Scene != Battle && c.Scene != Agents:
		return fmt.Errorf("unknown scene %q: want %s or %s", c.Scene, Battle, Agents)
	case c.Entities < 1 || c.Entities > MaxEntities:
		return fmt.Errorf("%d entities: want 1 to %d", c.Entities, MaxEntities)
	case !(c.Churn >= 0 && c.Churn <= 1):
		return fmt.Errorf("churn %v: want a share from 0 to 1", c.Churn)
	case c.Order > DescendingWithZeros:
		return fmt.Errorf("unknown UID order %d", c.Order)
	case c.Tables < 0 || c.Tables > c.Entities:
		return fmt.Errorf("%d tables: want at most one for each of the %d entities", c.Tables, c.Entities)
	case c.Scene == Battle && (c.Order != Shuffled || c.Tables > 1 || c.Rising):
		return errors.New("only the agents scene has a UID order, rising UIDs and a table count")
	case c.Rising && c.Order == DescendingWithZeros:
		return errors.New("rising UIDs must all differ, so they do not go with an order that has zeros")
	case c.Rising && c.Churn == 0:
		return errors.New("UIDs rise only as agents are replaced: give a churn above 0, such as 0.001")
	case c.Scene == Battle && !battleFits:
		return ErrTooFewTypes
	}
	return nil
}

// Bytes estimates the memory that the simulation occupies, erring on the high side.
func (c Config) Bytes() int64 {
	const bytesPerTable = 8 << 10
	perEntity := int64(200)
	if c.Scene == Battle {
		perEntity = 400
	}
	return int64(c.Entities)*perEntity + int64(c.Tables)*bytesPerTable
}
