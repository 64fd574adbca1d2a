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

// Sorted is like [Finder.Find], but orders the hits by a prepared value. Ties are broken by UID.
// Entities that have no value, or a NaN, come last.
func Sorted(
	s *snapshot.Snapshot, driver *scan.Driver, filter scan.Filter, by *Program, descending bool, limit int,
) (matched int, hits []Hit, err error) {
	job := &sorter{
		snapshot:   s,
		driver:     driver,
		by:         by,
		descending: descending,
		limit:      limit,
		slots:      make([]sorterSlot, driver.Workers()),
	}
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	if err := driver.Run(s, filter, job, workers); err != nil {
		return 0, nil, err
	}
	var all sorterSlot
	for i := range job.slots {
		matched += job.slots[i].matched
		all.best = append(all.best, job.slots[i].best...)
	}
	job.trim(&all)
	if err := driver.CheckDeadline(); err != nil {
		return 0, nil, err
	}
	for _, r := range all.best {
		hits = append(hits, r.Hit)
	}
	return matched, hits, nil
}

// sorter is the pass of [Sorted]. Each worker collects about twice the limit, and then drops the worse
// half. After that, one comparison with the worst hit that it kept is enough to reject most rows.
type sorter struct {
	snapshot   *snapshot.Snapshot
	driver     *scan.Driver
	by         *Program
	descending bool
	limit      int
	slots      []sorterSlot
}

// sorterSlot holds one worker's results.
type sorterSlot struct {
	matched int
	best    []ranked
	trimmed bool // best has been trimmed, so a row that sorts after best[limit-1] can be rejected
	_       [kernel.LineBytes]byte
}

// ranked is a hit with the keys that it is sorted by.
type ranked struct {
	Hit
	missing bool // the entity has no value, or a NaN
	// The keys are compared in this order.
	number uint64   // the value's sort key
	exact  *big.Rat // set for a big number
	text   []byte
	// textLasts is true if the text is the world's own memory, and not a buffer.
	textLasts bool
}

func (j *sorter) compareValues(a, b *ranked) int {
	if a.missing || b.missing {
		return int(kernel.OneIf(a.missing)) - int(kernel.OneIf(b.missing))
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
	const longText = 1 << 14 // comparing it takes longer than reading the clock
	if min(len(a.text), len(b.text)) > longText && j.driver.Late() {
		return 0
	}
	return bytes.Compare(a.text, b.text)
}

// trim sorts a slot's hits and drops those past the limit.
func (j *sorter) trim(slot *sorterSlot) {
	sortUntilDeadline(j.driver, slot.best, func(a, b ranked) int {
		if order := cmp.Or(j.compareValues(&a, &b), cmp.Compare(a.Key, b.Key)); order != 0 {
			return order
		}
		return cmp.Compare(j.snapshot.Index(a.Table, a.Row), j.snapshot.Index(b.Table, b.Row))
	})
	slot.best = slot.best[:min(len(slot.best), j.limit)]
	slot.trimmed = true
}

// sortUntilDeadline sorts a list, but gives up at the driver's deadline. From then on all elements
// compare equal, which soon ends the sort. The driver then fails the pass.
func sortUntilDeadline[T any](driver *scan.Driver, list []T, compare func(a, b T) int) {
	const checkEvery = 1 << 14
	late := false
	calls := 0
	slices.SortFunc(list, func(a, b T) int {
		calls++
		if late || (calls%checkEvery == 0 && driver.Late()) {
			late = true
			return 0
		}
		return compare(a, b)
	})
}

// Visit implements [scan.Visitor].
func (j *sorter) Visit(b *scan.Block) {
	slot := &j.slots[b.Worker]
	e := &j.by.evaluators[b.Worker]
	slot.matched += b.Rows.Count()
	if j.limit == 0 {
		return
	}
	e.begin(b)
	defer e.end()
	uids := b.Snapshot.UIDs(b.Table)
	values := e.borrowLanes()
	withValue := e.borrowBits()
	*withValue = b.Rows
	j.by.root.narrow(e, withValue)
	for first, rows := range b.Rows.Stretches() {
		if !j.by.IsText() {
			j.by.value.number.load(e, first, withValue.Stretch(first), values)
		}
		for lane := range rows.All() {
			row := first + lane
			r := ranked{Hit: Hit{Table: b.Table, Row: b.Start + row}, missing: !withValue.Has(row)}
			j.rank(&r, e, values[lane])
			j.offer(slot, r, uids)
		}
	}
}

// rank fills in the sort keys of r. If the value is a number, bits is the lane that was loaded for it.
func (j *sorter) rank(r *ranked, e *evaluator, bits uint64) {
	v := &j.by.value
	row := r.Row - e.Start
	switch {
	case r.missing:
		return
	case v.time != nil:
		// A float64 would lose the nanoseconds, so sort by the seconds and then by the nanoseconds as text.
		t, _ := v.time.at(v.time.column(e), row)
		e.printBuffers[0] = binary.BigEndian.AppendUint32(e.printBuffers[0][:0], uint32(t.Nanosecond()))
		r.number = types.Int64.Format().Key(uint64(t.Unix()))
		r.text = e.printBuffers[0]
		return
	case v.isBig():
		r.exact, _ = v.field.At(e.Column(v.field.Component), row).Big()
	case j.by.IsText():
		value := v.field.At(e.Column(v.field.Component), row)
		switch {
		case !value.Exists():
			r.missing = true
		case v.comparesAsPrinted():
			e.printBuffers[0] = types.AppendSortKey(e.printBuffers[0][:0], value)
			r.text = e.printBuffers[0]
		default:
			r.text = value.Contents()
			r.textLasts = true
		}
		return
	}
	format := kernel.Format{Class: v.number.format().Class, Size: 8}
	if format.Class == kernel.Float {
		x := math.Float64frombits(bits)
		r.missing = math.IsNaN(x)
		bits = math.Float64bits(unsignedZero(x))
	}
	r.number = format.Key(bits)
}

// offer adds r to a worker's hits, unless it is already known to be past the limit.
func (j *sorter) offer(slot *sorterSlot, r ranked, uids snapshot.UIDs) {
	order := -1
	if slot.trimmed {
		order = j.compareValues(&r, &slot.best[j.limit-1])
	}
	if order > 0 {
		return
	}
	r.Key = uids.Key(r.Row)
	if order == 0 && r.Key > slot.best[j.limit-1].Key {
		return
	}
	if !r.textLasts {
		r.text = bytes.Clone(r.text)
	}
	slot.best = append(slot.best, r)
	if len(slot.best) >= 2*j.limit+64 {
		j.trim(slot)
	}
}

// UIDValue returns a value for sorting entities by their UID.
func UIDValue(workers int) *Program {
	p := programOf(always(true), workers)
	p.value.number = uidKey{}
	return p
}

// uidKey is the sort key of each entity's UID.
type uidKey struct{}

func (uidKey) format() kernel.Format { return kernel.Format{Class: kernel.Unsigned, Size: 8} }

func (uidKey) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	uids := e.Snapshot.UIDs(e.Table)
	for i := range rows.All() {
		out[i] = uids.Key(e.Start + first + i)
	}
}
