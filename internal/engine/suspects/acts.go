package suspects

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// An act is a kind of thing that a system does to an entity, or to the resources.
type act struct {
	site *writes.Site
	verb verb
	// to is the new value, for the verb sets.
	to writes.Value
}

type verb uint8

const (
	changes verb = iota
	raises
	lowers
	sets
	zeroes
	links
	unlinks
	adds
	takes
	creates
	removes
)

// maxActs is how many acts of one system are told apart.
const maxActs = 192

// actSet is a set of the acts of one system.
type actSet [maxActs / 64]uint64

// add does nothing for the number of an act that there was no room for.
func (a *actSet) add(number int) {
	if number >= 0 {
		a[number/64] |= 1 << (number % 64)
	}
}

func (a *actSet) addAll(b *actSet) {
	a[0] |= b[0]
	a[1] |= b[1]
	a[2] |= b[2]
}

func (a *actSet) has(number int) bool { return a[number/64]>>(number%64)&1 != 0 }

func (a *actSet) isEmpty() bool { return a[0]|a[1]|a[2] == 0 }

func (a actSet) without(b *actSet) actSet { return actSet{a[0] &^ b[0], a[1] &^ b[1], a[2] &^ b[2]} }

func (a actSet) within(b *actSet) actSet { return actSet{a[0] & b[0], a[1] & b[1], a[2] & b[2]} }

// all yields the numbers of the acts.
func (a *actSet) all(yield func(int) bool) {
	for i, word := range a {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// repertoire numbers the acts of one system.
type repertoire struct {
	acts []act
	// numbers has, for each site, each verb's number plus 1. It has those of the verb sets in states.
	numbers byID[[removes + 1]int16]
	states  map[act]int
	// decisive has the acts that are a decision, unlike a change of an amount.
	decisive actSet
}

// numberOf returns the number of an act, or -1 if there is no room for it.
func (r *repertoire) numberOf(a act) int {
	if a.verb == sets {
		number, known := r.states[a]
		if !known {
			number = r.addState(a)
		}
		return number
	}
	number := &r.numbers.at(a.site.ID)[a.verb]
	if *number == 0 {
		*number = int16(r.add(a)) + 1
	}
	return int(*number) - 1
}

func (r *repertoire) addState(a act) int {
	const maxOfOneSite = 8
	count := 0
	for known := range r.states {
		if known.site == a.site {
			count++
		}
	}
	if count == maxOfOneSite {
		return -1
	}
	if r.states == nil {
		r.states = map[act]int{}
	}
	r.states[a] = r.add(a)
	return r.states[a]
}

func (r *repertoire) add(a act) int {
	if len(r.acts) == maxActs {
		return -1
	}
	if a.verb >= sets || a.site.Kind == writes.Length && a.verb != changes {
		r.decisive.add(len(r.acts))
	}
	r.acts = append(r.acts, a)
	return len(r.acts) - 1
}

// deeds says what a step did to each of its subjects.
type deeds struct {
	repertoires byID[repertoire]
	// acts is parallel to the step's Subjects.
	acts []actSet
}

func (d *deeds) mark(subject int32, number int) { d.acts[subject].add(number) }

func (d *deeds) noteDeeds(s *step) {
	d.acts = append(d.acts[:0], make([]actSet, len(s.Subjects))...)
	r := d.repertoires.at(s.system)
	for _, c := range s.Changes {
		if c.Kind == writes.Presence {
			d.markPresence(s, r, c)
		} else if len(c.Written) > 0 && c.Kind != writes.Storage {
			d.markWritten(r, c)
		}
	}
}

func (d *deeds) markPresence(s *step, r *repertoire, c *writes.Changes) {
	for _, w := range c.Appeared {
		a := act{site: c.Site, verb: adds}
		if s.Subjects[w.Subject].Created() {
			a.verb = creates
		}
		d.mark(w.Subject, r.numberOf(a))
	}
	for _, w := range c.Vanished {
		a := act{site: c.Site, verb: takes}
		if s.Subjects[w.Subject].Removed() {
			a.verb = removes
		}
		d.mark(w.Subject, r.numberOf(a))
	}
}

func (d *deeds) markWritten(r *repertoire, c *writes.Changes) {
	switch c.Kind {
	case writes.Text:
		number := r.numberOf(act{site: c.Site, verb: changes})
		for i := range c.Written {
			d.mark(c.Written[i].Subject, number)
		}
	case writes.Flag, writes.State:
		d.markStates(r, c)
	case writes.Link:
		d.markEither(r, c, [2]verb{links, unlinks})
	default:
		d.markEither(r, c, [2]verb{lowers, raises})
	}
}

// markStates marks each write as a change, and as the setting of its new value.
func (d *deeds) markStates(r *repertoire, c *writes.Changes) {
	changed := r.numberOf(act{site: c.Site, verb: changes})
	// recent saves a lookup for each write.
	var recent [conditions]struct {
		isKnown bool
		state   writes.Value
		marks   actSet
	}
	for i := range c.Written {
		w := &c.Written[i]
		known := &recent[conditionFor(writes.State, w.New)]
		if !known.isKnown || known.state != w.New {
			known.isKnown = true
			known.state = w.New
			known.marks = actSet{}
			known.marks.add(changed)
			known.marks.add(r.numberOf(act{site: c.Site, verb: sets, to: w.New}))
		}
		d.acts[w.Subject].addAll(&known.marks)
	}
}

// markEither marks each write as a change, with one of two verbs, and with whether it has left a number at 0. That is
// often a matter of chance, so the loop chooses by an index, and has no branch to mispredict.
func (d *deeds) markEither(r *repertoire, c *writes.Changes, verbs [2]verb) {
	const second, zeroed = 1, 2 // the bits of an index
	var marks [4]actSet
	var isKnown [4]bool
	isLink := c.Kind == writes.Link
	zeroBit := zeroed * kernel.OneIf(!isLink && !c.InList)
	acts := d.acts
	for i := range c.Written {
		w := &c.Written[i]
		isZero := kernel.OneIf(w.New == 0)
		which := kernel.OneIf(w.New.Float() > w.Old.Float())
		if isLink {
			which = isZero
		}
		which |= isZero * zeroBit
		if !isKnown[which] {
			isKnown[which] = true
			marks[which].add(r.numberOf(act{site: c.Site, verb: changes}))
			marks[which].add(r.numberOf(act{site: c.Site, verb: verbs[which&second]}))
			if which&zeroed != 0 {
				marks[which].add(r.numberOf(act{site: c.Site, verb: zeroes}))
			}
		}
		acts[w.Subject].addAll(&marks[which])
	}
}

// past returns the act as a verb and its object, such as "raised Health.Current". For the bare verb, see infinitive.
func (a act) past() string {
	return a.phrase([...]string{
		"changed", "raised", "lowered", "set", "set", "set", "cleared", "added", "took away", "created", "removed",
	})
}

// doneTo is like past, with the entity of a finding.
func (a act) doneTo(f *Finding) string {
	switch {
	case f.Handle == 0:
		return a.past()
	case a.verb == creates:
		return "created " + f.who() + " with " + a.site.Path
	case a.verb == removes:
		return "removed " + f.who() + " with its " + a.site.Path
	}
	return a.past() + " for " + f.who()
}

func (a act) infinitive() string {
	return a.phrase([...]string{
		"change", "raise", "lower", "set", "set", "set", "clear", "add", "take away", "create", "remove",
	})
}

func (a act) phrase(verbs [removes + 1]string) string {
	switch {
	case a.verb == creates || a.verb == removes:
		return verbs[a.verb] + " an entity with " + a.site.Path
	case a.site.Kind == writes.Presence:
		return verbs[a.verb] + " " + a.site.Path
	case a.verb == sets || a.verb == zeroes:
		return "set " + a.site.String() + " to " + a.site.Print(a.to.Float())
	}
	return verbs[a.verb] + " " + a.site.String()
}

// findingOfAct starts a finding about an act on a subject.
func (s *step) findingOfAct(a act, subject int32) *Finding {
	for _, c := range s.Changes {
		if c.Site != a.site {
			continue
		}
		for _, list := range [...][]writes.Write{c.Written, c.Appeared, c.Vanished} {
			for _, w := range list {
				if w.Subject == subject {
					f := s.findingAt(c.Site, w)
					f.Search = s.searchFor(f, c.Site, w)
					return f
				}
			}
		}
	}
	return nil
}

// searchFor returns a search that matches what a write has left.
func (s *step) searchFor(f *Finding, site *writes.Site, w writes.Write) string {
	switch {
	case s.Subjects[w.Subject].Removed():
		return "!alive(" + f.self() + ")"
	case site.Kind == writes.Presence && w.New == 0:
		return f.forEntity("!has(" + f.Path + ")")
	case site.Kind == writes.Presence:
		return f.forEntity("has(" + f.Path + ")")
	case site.Kind.IsNumber() && isFinite(w.New.Float()):
		return f.forEntity(site.Equals(f.Path, w.New.Float()))
	case site.Kind == writes.Link && w.New == 0:
		return f.forEntity(f.Path + " == none")
	}
	return f.forEntity("changed(" + f.Path + ")")
}
