package record

// This file is the program that made the stored samples of the harbour. They are checked against it, so what it does
// to its world must never change.

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

type (
	// Papers is left out of the recording, apart from the UID.
	Papers struct {
		UID    int32
		Secret int64
	}
	Berth  struct{ X, Y float64 }
	Moored struct{ ark.RelationMarker }
	Boat   struct {
		Name  string
		Rig   rig
		Tow   ark.Entity
		Wake  []int16 // a queue
		Watch []int32 // a part of Port.Crew
		Hold  map[string]Crate
		Owner *Guild
		Flag  any
	}
	Crate struct {
		Count uint16
		Marks []uint8
	}
	Guild struct {
		Motto string
		Rival *Guild
	}
	Port struct {
		Crew   []int32
		Fees   map[int32]float32
		Opened time.Time
		Tide   time.Duration
		Lights [3]bool
		Seabed []byte // large enough for spread keys
		Notice string
	}
	// Buoy is registered in the last run.
	Buoy struct{ Depth float32 }

	rig     int8
	sailing struct{}
)

func (r rig) String() string { return map[rig]string{-1: "oars", 0: "sloop", 1: "ketch"}[r] }

// harbourMoment is the header that a moment must have, without the flags of its delta and its key.
type harbourMoment struct {
	run    uint32
	tick   int64
	system string
	flags  uint32
}

type harbour struct {
	world *ark.World
	d     *debugcore.Debugger
	port  *Port
	quay  ark.Entity
	boats []ark.Entity
	clock int64

	// run and ended are those of the last tick that has ended.
	run   uint32
	ended int64
	// rec is nil unless the harbour is being recorded. visit is called wherever a recorder must add a moment.
	rec   *Recorder
	visit func(harbourMoment)
}

func newHarbour(t *testing.T) *harbour {
	h := &harbour{world: ark.NewWorld(), ended: math.MinInt64, clock: 100, visit: func(harbourMoment) {}}
	h.port = &Port{
		Crew:   []int32{10, 11, 12, 13, 14, 15, 16, 17},
		Fees:   map[int32]float32{500: 0.25},
		Opened: time.Unix(981173106, 7).In(time.FixedZone("", 90*60)),
		Seabed: make([]byte, 3<<20),
	}
	ark.AddResource(h.world, h.port)
	h.quay = ark.NewMap2[Papers, Berth](h.world).NewEntity(&Papers{1, 77}, &Berth{-4, 9})
	guild := &Guild{Motto: "a motto too long to be stored in place"}
	guild.Rival = &Guild{Motto: "short", Rival: guild}
	for i := range 3 {
		h.launch(int32(i), guild)
	}
	var err error
	h.d, err = arkdebug.Attach(h.world,
		debugcore.WithName("harbour"),
		debugcore.WithClock(func() int64 { return h.clock }),
		debugcore.WithPosition("Berth"),
		debugcore.WithUnit(1),
		debugcore.WithUID("Papers.UID"))
	require.NoError(t, err)
	t.Cleanup(func() { h.d.Close() })
	h.d.DeclareSystem("Sail", sailing{})
	require.NoError(t, h.d.AddTripwire(debugcore.Tripwire{Name: "flood", Where: "Port.Lights[2]"}))
	return h
}

func (h *harbour) launch(number int32, owner *Guild) {
	boat := Boat{
		Name:  fmt.Sprint("boat ", number),
		Watch: h.port.Crew[number%3*2:][:4], // overlaps the next boat's
		Hold:  map[string]Crate{},
		Owner: owner,
		Flag:  []any{nil, int16(-3), Berth{1, 2}, owner}[number%4],
	}
	if len(h.boats) > 0 {
		boat.Tow = h.boats[0]
	}
	boats := ark.NewMap4[Papers, Berth, Boat, Moored](h.world)
	papers := Papers{UID: 10 + number, Secret: 1234}
	h.boats = append(h.boats, boats.NewEntity(&papers, &Berth{Y: float64(number)}, &boat, &Moored{}, ark.Rel[Moored](h.quay)))
}

func (h *harbour) boat(i int) *Boat { return ark.NewMap[Boat](h.world).Get(h.boats[i]) }

func (h *harbour) sail() {
	for i, entity := range h.boats {
		ark.NewMap[Berth](h.world).Get(entity).X += float64(0.1 * float64(i+1)) // rounded, or arm64 fuses the two
		boat := h.boat(i)
		boat.Rig = rig((h.clock+int64(i))%3 - 1)
		boat.Wake = append(boat.Wake, int16(h.clock)*int16(i+1))
		if len(boat.Wake) > 5 {
			boat.Wake = boat.Wake[1:]
		}
	}
	h.port.Tide += 1500 * time.Millisecond
	h.port.Seabed[h.clock*300_007%int64(len(h.port.Seabed))] = byte(h.clock)
}

func (h *harbour) trade() {
	h.port.Crew[h.clock%8] += 100
	h.port.Fees[int32(500-h.clock)] = float32(h.clock) / 8
	delete(h.port.Fees, int32(504-h.clock))
	h.port.Lights[h.clock%3] = h.clock%2 == 0
	hold := h.boat(int(h.clock) % len(h.boats)).Hold
	hold[fmt.Sprint("a crate with the long number ", h.clock%5)] = Crate{uint16(h.clock), []uint8{1, byte(h.clock)}}
	delete(hold, fmt.Sprint("a crate with the long number ", (h.clock+2)%5))
	if h.clock%10 == 0 {
		h.launch(int32(h.clock/10-8), h.boat(0).Owner.Rival)
		h.world.RemoveEntity(h.boats[0])
		h.boats = h.boats[1:]
	}
}

// expect is for a moment that is not the end of a tick.
func (h *harbour) expect(system string, flags uint32) {
	h.visit(harbourMoment{h.run, h.ended, system, partialFlag | flags})
}

func (h *harbour) endTick(system string, flags uint32) {
	h.d.Tick()
	h.ended = h.clock
	h.visit(harbourMoment{h.run, h.ended, system, flags})
}

func (h *harbour) playTick() {
	h.clock++
	h.d.BeginSystem("Sail")
	h.sail()
	h.expect("Sail", 0)
	h.d.BeginSystem("Trade")
	h.trade()
	h.endTick("Trade", 0)
}

const (
	outside = debugcore.OutsideSystems
	// harbourIdleTicks fill more than one index record.
	harbourIdleTicks = 4100
)

// play goes through three runs.
func (h *harbour) play() {
	h.expect("", startFlag)
	for h.clock < 160 {
		h.playTick()
	}
	h.port.Notice = "changed in a pause"
	h.d.Tick()
	h.expect(outside, repeatedFlag)

	h.port.Notice = strings.Repeat("too large ", 4<<20)
	for h.clock < 162 {
		h.clock++
		h.d.Tick()
	}
	h.port.Notice = ""
	h.clock++
	h.endTick("", gapFlag)
	h.playTick()
	h.playTick()
	if h.rec != nil { // only a device could cause this
		h.rec.ticker.Value().markDoubt(tape.Moment{}, errors.New("a device wrote"))
	}

	h.clock = 164 // a rollback
	h.run++
	h.port.Tide = 0
	h.endTick(outside, 0)
	h.stumble()
	h.endTick(outside, 0)

	h.world.Reset()
	buoys := ark.NewMap2[Papers, Buoy](h.world)
	buoy := buoys.NewEntity(&Papers{UID: 99}, &Buoy{})
	_, lastBuoy := buoys.Get(buoy)
	h.run++
	h.clock = 1
	h.endTick(outside, resetFlag)
	for h.clock < harbourIdleTicks {
		h.clock++
		if h.clock%82 == 0 {
			lastBuoy.Depth = float32(h.clock)
		}
		h.endTick(outside, 0)
	}
	lastBuoy.Depth = -1
	h.expect(outside, repeatedFlag|closingFlag)
}

// stumble recovers from a panic in the middle of a system.
func (h *harbour) stumble() {
	defer func() {
		h.rec.NotePanic(recover())
		h.expect("Sail", panicFlag)
	}()
	h.clock++
	h.d.BeginSystem("Sail")
	h.boat(0).Name = "half way"
	panic("aground")
}

// values returns all that a recording must have of the world, read from the ECS alone. A key is an entity's handle, or
// 0 for a resource, and the name of a type.
func (h *harbour) values() map[valueKey]any {
	values := map[valueKey]any{}
	if resource := ark.NewResource[Port](h.world); resource.Has() {
		values[valueKey{0, "Port"}] = *resource.Get()
	}
	unsafe := h.world.Unsafe()
	for query := ark.NewFilter0(h.world).Query(); query.Next(); {
		entity := query.Entity()
		ids := unsafe.IDs(entity)
		for i := range ids.Len() {
			info, _ := ark.ComponentInfo(h.world, ids.Get(i))
			key := valueKey{handleOf(entity), info.Type.Name()}
			if info.IsRelation {
				values[key] = handleOf(unsafe.GetRelation(entity, info.ID))
				continue
			}
			values[key] = reflect.NewAt(info.Type, unsafe.Get(entity, info.ID)).Elem().Interface()
			if papers, ok := values[key].(Papers); ok {
				values[key] = Papers{UID: papers.UID}
			}
		}
	}
	return values
}

func handleOf(entity ark.Entity) uint64 { return uint64(entity.Gen())<<32 | uint64(entity.ID()) }
