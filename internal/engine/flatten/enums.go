package flatten

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file records the names of enum values as they occur. It never tries any other value, since the
// user's String method may hang or end the process on one.

// The limits on how many enum names are looked up. A type such as an ID has a name for every entity.
const (
	maxNamesPerType = 1 << 12
	maxNames        = 1 << 16
)

type enumValue struct {
	plan  *Plan
	value uint64
}

// HasEnums reports whether [Worker.NameEnums] has anything to do.
func (p *Plan) HasEnums() bool { return len(p.enums) > 0 }

// NameEnums records the names of the enum values in a list, from the byte offset start up to end.
func (w *Worker) NameEnums(start, end int, list ecs.Column, p *Plan) {
	defer w.unlock()
	w.nameEnums(start, end, list, p)
}

func (w *Worker) nameEnums(start, end int, list ecs.Column, p *Plan) {
	list.Stride = p.Type.Size
	stride := int(p.Type.Size)
	size := end - start
	for i := range p.enums {
		part := &p.enums[i]
		column := kernel.Field(list, uintptr(part.offset))
		row, at := part.firstAfter(start, stride)
		if part.plan.Type.Kind != reflect.Array {
			if at < size {
				w.nameAll(kernel.From(column, row), (size-at+stride-1)/stride, part.plan)
			}
			continue
		}
		for ; at < size; at += stride {
			w.nameEnums(max(-at, 0), min(size-at, part.size), kernel.From(column, row), part.plan.elem)
			row++
		}
	}
}

// NameLastEnums records the name of each enum field's last value before the byte offset end. Call it for a
// chunk that may not have changed: if the chunk has gained rows that are all zeros, its bytes do not show that.
func (w *Worker) NameLastEnums(end int, list ecs.Column, p *Plan) {
	if p.HasEnums() {
		defer w.unlock()
		w.nameLastEnums(end, list, p)
	}
}

func (w *Worker) nameLastEnums(end int, list ecs.Column, p *Plan) {
	list.Stride = p.Type.Size
	stride := int(p.Type.Size)
	for i := range p.enums {
		part := &p.enums[i]
		if end <= part.offset {
			return
		}
		column := kernel.Field(list, uintptr(part.offset))
		last := (end - part.offset - 1) / stride
		if part.plan.Type.Kind != reflect.Array {
			w.nameAll(kernel.From(column, last), 1, part.plan)
			continue
		}
		// The last array may have only just begun, so take the one before it too.
		for row := max(last-1, 0); row <= last; row++ {
			w.nameLastEnums(min(end-part.offset-row*stride, part.size), kernel.From(column, row), part.plan.elem)
		}
	}
}

// nameAll records the names of the first n values in a column of enums.
func (w *Worker) nameAll(values ecs.Column, n int, p *Plan) {
	format := p.Type.Format()
	for row := 0; ; row++ {
		row = w.skipCachedEnums(values, row, n, format.Size, p)
		if row == n {
			return
		}
		value := kernel.Load(values, row, format.Size)
		w.lock()
		if !w.flattener.recordName(p, format.Widen(value)) {
			return
		}
		w.enumCache[cacheIndex(value+p.cacheSalt())] = cacheEntry{plan: p, key: value}
	}
}

// cacheSalt keeps the small values of different enums from evicting each other.
func (p *Plan) cacheSalt() uint64 { return uint64(p.Number) << 32 }

// skipCachedEnums returns the first row from row on whose value is not in the cache, or n. Like
// rewriteCachedPointers, it makes no calls after inlining, so that its loop stays in registers.
func (w *Worker) skipCachedEnums(values ecs.Column, row, n int, size uintptr, p *Plan) int {
	salt := p.cacheSalt()
	for ; row < n; row++ {
		value := kernel.Load(values, row, size)
		if seen := &w.enumCache[cacheIndex(value+salt)]; seen.key != value || seen.plan != p {
			break
		}
	}
	return row
}

// recordName adds an enum value to EnumNames, unless it has been looked up before. It reports false, and does
// nothing, if a limit on names has been reached.
func (f *Flattener) recordName(p *Plan, value uint64) bool {
	if p.nameCount >= maxNamesPerType || len(f.named) >= maxNames {
		return false
	}
	key := enumValue{p, value}
	if _, known := f.named[key]; known {
		return true
	}
	f.named[key] = struct{}{}
	p.nameCount++
	name, fault := p.Type.Enum.Name(value)
	f.EnumNames = append(f.EnumNames, types.EnumName{Type: p.Number, Value: value, Name: name, Fault: fault})
	return true
}
