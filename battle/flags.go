package battle

import (
	"strconv"
	"strings"
)

// Flags is a set of the Flag constants. The simulation may use the bits above [FlagActivated] freely.
type Flags uint64

// The eleven agent states, which may overlap, and FlagActivated, which is clear on a pooled entity.
const (
	FlagAppearing Flags = 1 << iota
	FlagSleeping
	FlagPatrolling
	FlagAttacking
	FlagChasing
	FlagApproaching
	FlagBeingHit
	FlagFalling
	FlagBeingPushed
	FlagLaunching
	FlagDying
	FlagActivated
)

// agentStates has an entry for each bit below FlagActivated.
var agentStates = [...]struct{ name, english, chinese string }{
	{"Appearing", "Appearing", "出生中"},
	{"Sleeping", "Sleeping", "休眠中"},
	{"Patrolling", "Patrolling", "巡逻中"},
	{"Attacking", "Attacking", "攻击中"},
	{"Chasing", "Chasing", "追击中"},
	{"Approaching", "Approaching", "接近中"},
	{"BeingHit", "Being Hit", "受击中"},
	{"Falling", "Falling", "下落中"},
	{"BeingPushed", "Being Pushed", "被推动"},
	{"Launching", "Launching", "被击飞"},
	{"Dying", "Dying", "死亡中"},
}

// String returns text such as "Activated|Chasing", or "0" for no flag.
func (f Flags) String() string {
	if f == 0 {
		return "0"
	}
	var names []string
	if f&FlagActivated != 0 {
		names = append(names, "Activated")
	}
	for bit, state := range agentStates {
		if f&(1<<bit) != 0 {
			names = append(names, state.name)
		}
	}
	const namedBits = FlagActivated<<1 - 1
	if unnamed := f &^ namedBits; unnamed != 0 {
		names = append(names, "0x"+strconv.FormatUint(uint64(unnamed), 16))
	}
	return strings.Join(names, "|")
}
