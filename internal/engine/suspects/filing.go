package suspects

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const misfiledRule = "misfiled"

// filing finds a link that is put in the wrong place of a list or a grid, where the index had always been a field of
// the link's target, as in a spatial index.
type filing struct {
	selfContained
	sites byID[[]filingKey]
}

// A filingKey has the fields that one index of a path has always been equal to.
type filingKey struct {
	habit
	candidates []*writes.Site
	// indices has a bit for each index that was used, modulo 64.
	indices uint64
}

func (r *filing) observe(s *step) {
	for _, c := range s.Changes {
		if c.Kind != writes.Link || !c.InList {
			continue
		}
		keys := r.sites.at(c.ID)
		for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
			for i := 0; i < len(list) && isUndecided(*keys); i++ {
				checkFiling(s, c.Site, list[i], keys)
			}
		}
	}
}

func isUndecided(keys []filingKey) bool {
	return keys == nil || slices.ContainsFunc(keys, func(k filingKey) bool { return len(k.candidates) > 0 })
}

func checkFiling(s *step, site *writes.Site, w writes.Write, keys *[]filingKey) {
	target := ecs.Handle(w.New)
	if target == 0 || !s.After.Storage.Alive(target) {
		return
	}
	indices := s.IndicesOf(w)
	if *keys == nil {
		*keys = make([]filingKey, len(indices))
	}
	for depth, index := range indices[:min(len(indices), len(*keys))] {
		k := &(*keys)[depth]
		if k.times == 0 {
			k.candidates = slices.Clone(s.sites.All)
		}
		var wrong *writes.Site
		var wrongValue float64
		k.candidates = slices.DeleteFunc(k.candidates, func(field *writes.Site) bool {
			x, exists := s.FieldOfEntity(field, target)
			if exists && field.Kind == writes.Amount && math.Floor(x) == float64(index) {
				return false
			}
			if exists {
				wrong = field
				wrongValue = x
			}
			return true
		})
		if len(k.candidates) == 0 && wrong != nil {
			k.report(s, site, w, wrong, wrongValue)
		}
		k.keep(s, 1)
		k.indices |= 1 << (index % 64)
	}
}

func (k *filingKey) report(s *step, site *writes.Site, w writes.Write, field *writes.Site, value float64) {
	const leastIndices = 4 // with fewer, the match may be chance
	score := 2.4 + 0.7*k.strength()
	if bits.OnesCount64(k.indices) < leastIndices || s.Fresh || !s.wants(score) {
		return
	}
	f := s.findingAt(site, w)
	f.Text = fmt.Sprintf("%s was set to an entity whose %s is %s. That field had always been an index of the place, %s.",
		f.what(), field, field.Printer(value, math.Ceil(value))(value), k.habit)
	f.Search = f.forEntity(field.Equals(f.Path+"."+field.Path, value))
	s.report(f, misfiledRule, score)
}
