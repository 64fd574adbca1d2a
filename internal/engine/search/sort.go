package search

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Sorted is [Finder.Find] in the order of a prepared value. Ties go by UID, and entities that have
// no value, or a NaN, come last.
func Sorted(s *snapshot.Snapshot, driver *scan.Driver, filter scan.Filter, by *Program, descending bool, limit int) (matched int, hits []Hit, err error) {
	job := &sorter{snapshot: s, driver: driver, by: by, descending: descending, limit: limit, slots: make([]sorterSlot, driver.Workers())}
	if err := driver.Run(s, filter, job, driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)); err != nil {
		return 0, nil, err
	}
	var all sorterSlot
	for i := range job.slots {
		matched, all.best = matched+job.slots[i].matched, append(all.best, job.slots[i].best...)
	}
	job.trim(&all)
	if err := checkDeadline(driver); err != nil {
		return 0, nil, err
	}
	for _, r := range all.best {
		hits = append(hits, r.Hit)
	}
	return matched, hits, nil
}

// sorter has each worker collect up to twice the limit, and then drop the worse half. From there on,
// most rows fail one comparison with the last that it kept.
type sorter struct {
	snapshot   *snapshot.Snapshot
	driver     *scan.Driver
	by         *Program
	descending bool
	limit      int
	slots      []sorterSlot
}

type sorterSlot struct {
	matched int
	best    []ranked
	trimmed bool // so the one at the limit is the worst that can stay
	_       [kernel.LineBytes]byte
}

type ranked struct {
	Hit
	lacks bool
	// These decide in turn.
	number uint64   // the key of the value
	exact  *big.Rat // of a big number
	text   []byte
}

func (j *sorter) compareValues(a, b *ranked) int {
	if a.lacks || b.lacks {
		return int(kernel.OneIf(a.lacks)) - int(kernel.OneIf(b.lacks))
	}
	if j.descending {
		a, b = b, a
	}
	if a.number != b.number {
		return cmp.Compare(a.number, b.number)
	}
	if a.exact != nil && b.exact != nil {
		return a.exact.Cmp(b.exact)
	}
	return bytes.Compare(a.text, b.text)
}

func (j *sorter) trim(slot *sorterSlot) {
	sortInTime(j.driver, slot.best, func(a, b ranked) int {
		if order := cmp.Or(j.compareValues(&a, &b), cmp.Compare(a.Key, b.Key)); order != 0 {
			return order
		}
		return cmp.Compare(j.snapshot.Index(a.Table, a.Row), j.snapshot.Index(b.Table, b.Row))
	})
	slot.best, slot.trimmed = slot.best[:min(len(slot.best), j.limit)], true
}

// sortInTime gives up at the deadline: from then on all are equal, which ends the sort soon. The
// driver then fails the pass.
func sortInTime[T any](driver *scan.Driver, list []T, compare func(a, b T) int) {
	const askEvery = 1 << 14
	late, calls := false, 0
	slices.SortFunc(list, func(a, b T) int {
		if calls++; late || calls%askEvery == 0 && driver.Late() {
			late = true
			return 0
		}
		return compare(a, b)
	})
}

// Visit implements [scan.Visitor].
func (j *sorter) Visit(b *scan.Block) {
	slot, e := &j.slots[b.Worker], &j.by.evaluators[b.Worker]
	if slot.matched += b.Rows.Count(); j.limit == 0 {
		return
	}
	e.begin(b)
	defer e.end()
	has, values, uids := e.borrowBits(), e.borrowLanes(), b.Snapshot.UIDs(b.Table)
	*has = b.Rows
	j.by.root.narrow(e, has)
	for first, rows := range b.Rows.Stretches() {
		if !j.by.IsText() {
			j.by.value.number.load(e, first, has.Stretch(first), values)
		}
		for lane := range rows.All() {
			r := ranked{Hit: Hit{Table: b.Table, Row: b.Start + first + lane}, lacks: !has.Has(first + lane)}
			j.rank(&r, e, values[lane])
			j.offer(slot, r, uids)
		}
	}
}

// rank fills in what a row is sorted by, given its number.
func (j *sorter) rank(r *ranked, e *evaluator, lane uint64) {
	switch v, row := &j.by.value, r.Row-e.Start; {
	case r.lacks:
		return
	case v.time != nil: // a float64 would lose its nanoseconds
		t, _ := v.time.at(v.time.column(e), row)
		e.written[0] = binary.BigEndian.AppendUint32(e.written[0][:0], uint32(t.Nanosecond()))
		r.number, r.text = types.Int64.Format().Key(uint64(t.Unix())), e.written[0]
		return
	case v.isBig():
		r.exact, _ = v.field.At(e.Column(v.field.Component), row).Big()
	case j.by.IsText():
		value := v.field.At(e.Column(v.field.Component), row)
		if r.lacks = !value.Exists(); !r.lacks && v.isWritten() {
			e.written[0] = types.AppendSortKey(e.written[0][:0], value)
			r.text = e.written[0]
		} else if !r.lacks {
			r.text = value.Contents()[:min(value.Len(), maxTextBytes)]
		}
		return
	}
	format := kernel.Format{Class: j.by.value.number.format().Class, Size: 8}
	if x := math.Float64frombits(lane); format.Class == kernel.Float {
		r.lacks, lane = math.IsNaN(x), math.Float64bits(unsignedZero(x))
	}
	r.number = format.Key(lane)
}

func (j *sorter) offer(slot *sorterSlot, r ranked, uids snapshot.UIDs) {
	order := -1
	if slot.trimmed {
		order = j.compareValues(&r, &slot.best[j.limit-1])
	}
	if order > 0 {
		return
	}
	if r.Key = uids.Key(r.Row); order == 0 && r.Key > slot.best[j.limit-1].Key {
		return
	}
	r.text = bytes.Clone(r.text)
	if slot.best = append(slot.best, r); len(slot.best) >= 2*j.limit+64 {
		j.trim(slot)
	}
}

// UIDValue returns the value that is an entity's UID, to sort by.
func UIDValue(workers int) *Program {
	p := (&compiler{}).program(always(true), workers)
	p.value.number = uidKey{}
	return p
}

type uidKey struct{}

func (uidKey) format() kernel.Format { return kernel.Format{Class: kernel.Unsigned, Size: 8} }

func (uidKey) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	uids := e.Snapshot.UIDs(e.Table)
	for i := range rows.All() {
		out[i] = uids.Key(e.Start + first + i)
	}
}
