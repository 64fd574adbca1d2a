package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// freshRows is how many entities of a fresh world make one step. So few keep their values in the cache.
const freshRows = 1 << 10

// visitFresh calls visit with steps in which all of the world appears.
func (r *Reader) visitFresh(visit func(*Step)) {
	s := r.pair.After.Snapshot()
	r.counterparts = nil
	flush := func(restart bool) {
		r.finish()
		r.step.Moved = int32(len(r.step.Subjects))
		r.step.Fresh = true
		r.step.Restart = restart
		visit(&r.step)
		r.begin()
	}
	r.begin()
	r.moveToSubject(World)
	for _, rt := range r.resources {
		if rt != nil {
			r.compareRoot(rt, ecs.Column{}, s.Resource(rt.Component))
		}
	}
	flush(true)
	for table := range s.Tables {
		for start := 0; start < s.Tables[table].Len; start += freshRows {
			r.addRows(table, start, min(freshRows, s.Tables[table].Len-start))
			if len(r.step.Subjects) > freshRows {
				flush(false)
			}
		}
	}
	flush(false)
}

// addRows makes some rows of a table appear, one part of a component after another.
func (r *Reader) addRows(table, start, count int) {
	s := r.step.After
	first := int32(len(r.step.Subjects))
	for row := start; row < start+count; row++ {
		r.addSubject(Subject{Handle: s.Storage.Entity(table, row), Before: NoRow, After: Row{int32(table), int32(row)}})
	}
	for id := range s.Tables[table].Mask.All() {
		rt := r.components[id]
		if rt == nil {
			continue
		}
		r.addAppeared(rt.presence, first, count, func(int) Value { return Number(1) })
		if rt.target != nil {
			r.addAppeared(rt.target, first, count, func(int) Value { return Value(s.Storage.Target(table, rt.ID)) })
		}
		column := kernel.From(s.Column(table, rt.Component), start)
		for i := range rt.shape.parts {
			p := &rt.shape.parts[i]
			if p.isWord() {
				r.addAppeared(p.site, first, count, func(row int) Value { return p.wordIn(column, row) })
				continue
			}
			for row := range count {
				r.moveToSubject(first + int32(row))
				r.comparePart(p, ecs.Column{}, kernel.From(column, row))
			}
		}
	}
}

// addAppeared notes a value for each of some subjects that follow each other.
func (r *Reader) addAppeared(site *Site, first int32, count int, valueIn func(row int) Value) {
	if site == nil {
		return
	}
	c := r.listedChanges(site)
	list := slices.Grow(c.Appeared, count)
	for row := range count {
		list = append(list, Write{Subject: first + int32(row), New: valueIn(row)})
	}
	c.Appeared = list
}
