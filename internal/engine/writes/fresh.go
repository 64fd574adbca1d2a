package writes

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// freshRows is how many entities of a fresh world make one step. So few keep their values in the cache.
const freshRows = 1 << 10

// visitFresh calls visit with steps in which all of the world appears.
func (r *Reader) visitFresh(visit func(*Step)) {
	s := r.pair.After.Snapshot()
	flush := func(restart bool) {
		r.finish()
		r.coverSites()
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
	handles := r.pair.After.Entities(table)[start:]
	subjects := extend(&r.step.Subjects, count)
	for i := range subjects {
		subjects[i] = Subject{Handle: handles[i], Before: NoRow, After: Row{int32(table), int32(start + i)}}
	}
	for id := range s.Tables[table].Mask.All() {
		rt := r.components[id]
		if rt == nil {
			continue
		}
		r.addAlike(rt.presence, first, count, Number(1))
		if rt.target != nil {
			r.addAlike(rt.target, first, count, Value(s.Storage.Target(table, rt.ID)))
		}
		column := kernel.From(s.Column(table, rt.Component), start)
		for i := range rt.shape.parts {
			r.addColumn(&rt.shape.parts[i], column, first, count)
		}
	}
}

// addColumn makes a part appear in the first rows of its component's column, whose subjects follow each other.
func (r *Reader) addColumn(p *part, column ecs.Column, first int32, count int) {
	values := p.in(column)
	if p.isWord() {
		p.loops.appeared(extend(&r.listedChanges(p.site).Appeared, count), values, first)
		return
	}
	for row := 0; row < count; {
		r.moveToSubject(first + int32(row))
		r.comparePart(p, ecs.Column{}, kernel.From(column, row))
		value := kernel.From(values, row)
		row++
		if p.class != pointerPart {
			continue
		}
		// Many entities may point to the same settings. What is there has appeared with the first of them.
		start := row
		for row < count && sameBytes(value, kernel.From(values, row), p.end-p.offset) {
			row++
		}
		if row > start {
			shared := r.follow(p, value, after)
			r.addAlike(p.site, first+int32(start), row-start, Number(float64(shared.length)))
			r.addAlike(p.storage, first+int32(start), row-start, p.storageOf(shared))
		}
	}
}

// addAlike makes one value appear in each of some subjects that follow each other.
func (r *Reader) addAlike(site *Site, first int32, count int, value Value) {
	if site == nil {
		return
	}
	list := extend(&r.listedChanges(site).Appeared, count)
	for i := range list {
		list[i] = Write{Subject: first + int32(i), New: value}
	}
}
