package sim

import (
	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
)

// Options returns what a debugger needs for this world: the vocabulary, the pools and the clock.
func (s *Sim) Options() debugcore.Option {
	return debugcore.Options(battle.Vocabulary(), debugcore.WithPoolSource(s.poolStats), debugcore.WithClock(s.Ticks))
}

func (s *Sim) poolStats(key string) (debugcore.PoolStats, bool) {
	var stats debugcore.PoolStats
	pools, ok := s.base.pools[key]
	for _, c := range pools {
		stats.FromPool += c.fromPool
		stats.Fresh += c.fresh
		stats.Idle += c.idle
	}
	return stats, ok
}
