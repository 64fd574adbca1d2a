package suspects

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const (
	// leastScore is that of the weakest finding that is kept. It is no suspect by itself, but may add to one.
	leastScore = 1.2
	// maxFindings is how many of the best are kept.
	maxFindings = 1000
)

// Action says what a system did to a field, or failed to do.
type Action string

// The actions.
const (
	Write           Action = "write"
	Create          Action = "create"
	Remove          Action = "remove"
	AddComponent    Action = "add component"
	RemoveComponent Action = "remove component"
)

// Finding is one habit that was broken.
type Finding struct {
	// Rule names the kind of habit.
	Rule string
	// Score is the surprise, in powers of ten.
	Score  float64
	Moment past.Moment
	writes.Spot
	Action Action
	// Text says what happened, and what was usual. Search matches at the Moment.
	Text, Search string

	site  *writes.Site
	clock int64
	// related has the entities that the finding's own entity is linked to, or that the finding is also about.
	related []ecs.Handle
	// companions has the components that leak together with this one.
	companions []string
	// value is the odd number, if hasValue. If it is a record, the numbers from record up to it are new too.
	value, record float64
	hasValue      bool
	// change is how far the number has jumped, or 0.
	change float64
}

// board holds the best findings.
type board struct {
	findings []*Finding
	// floor is the score that a finding must exceed, once the board has been full.
	floor float64
	// growsWhenHealthy marks the sites whose count rose to the end of a healthy run too.
	growsWhenHealthy byID[bool]
}

// wants reports whether a finding of some score would be kept. A rule asks before it spends time on the words.
func (h *Hunt) wants(score float64) bool { return !h.learning && score > max(leastScore, h.floor) }

// findingAt starts a finding about a write in the step.
func (s *step) findingAt(site *writes.Site, w writes.Write) *Finding {
	f := s.findingOf(site, s.SpotOf(site, w))
	subject := &s.Subjects[w.Subject]
	f.related = s.LinksOf(*subject)
	switch {
	case subject.Created():
		f.Action = Create
	case subject.Removed():
		f.Action = Remove
	case site.Kind == writes.Presence && w.New != 0:
		f.Action = AddComponent
	case site.Kind == writes.Presence:
		f.Action = RemoveComponent
	}
	if site.Kind.IsEntity() {
		f.related = append(f.related, ecs.Handle(w.Old), ecs.Handle(w.New))
	}
	return f
}

// findingOf starts a finding about a spot.
func (s *step) findingOf(site *writes.Site, spot writes.Spot) *Finding {
	return &Finding{Moment: s.moment, Spot: spot, Action: Write, site: site, clock: s.clock}
}

// report adds a finding. It is posted once all rules have seen the step.
func (s *step) report(f *Finding, rule string, score float64) {
	f.Rule = rule
	f.Score = score
	f.Text = capitalized(f.Text)
	if f.site.InGraph {
		f.Score -= 0.8 // its parts stand for many things, and come and go
	}
	s.reported = append(s.reported, f)
}

// post puts a finding on the board.
func (s *step) post(f *Finding) {
	if !s.wants(f.Score) {
		return
	}
	s.findings = append(s.findings, f)
	s.aftermath.watch(s, f)
	if len(s.findings) == 2*maxFindings {
		slices.SortStableFunc(s.findings, func(a, b *Finding) int { return cmp.Compare(b.Score, a.Score) })
		clear(s.findings[maxFindings:])
		s.findings = s.findings[:maxFindings]
		s.floor = s.findings[maxFindings-1].Score
	}
}

// capitalized makes a sentence of text that may start with plain words. The program's own names keep their case.
func capitalized(text string) string {
	if strings.HasPrefix(text, "the program") || strings.HasPrefix(text, "a key of ") {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// Searches returns Search, and then plainer ones. Those are for a value that no search can name, such as one under
// a very long key, and for one that has moved or is gone.
func (f *Finding) Searches() []string {
	searches := []string{f.Search}
	component := f.site.Component
	if component == "" {
		return searches
	}
	if f.Rule == danglingRule {
		searches = append(searches, "dangling("+component+")")
	}
	searches = append(searches, f.forEntity("changed("+component+")"), f.forEntity("has("+strconv.Quote(component)+")"))
	// A name gets its number, as in Health#1, only from the tick in which a second type takes it.
	if name, _, isNumbered := strings.Cut(component, "#"); isNumbered {
		for _, search := range searches {
			searches = append(searches, strings.ReplaceAll(search, component, name))
		}
	}
	if f.Handle != 0 {
		searches = append(searches, f.self(), "!alive("+f.self()+")")
	}
	return searches
}

// who returns the entity for a sentence.
func (f *Finding) who() string { return past.RefTo(f.Entity).String() }

// what returns the value that the finding is about, such as "Health.Current of #7 (entity 9.0)".
func (f *Finding) what() string { return f.site.Expression(shortened(f.Path)) + f.ofWhom() }

// shortened leaves out the middle of a very long path, so that its sentence has room for the evidence.
func shortened(path string) string {
	const kept = 60 // at each end
	letters := []rune(path)
	if len(letters) <= 2*kept+1 {
		return path
	}
	return string(letters[:kept]) + printable.Ellipsis + string(letters[len(letters)-kept:])
}

func (f *Finding) ofWhom() string {
	if f.Handle == 0 {
		return ""
	}
	return " of " + f.who()
}

// forEntity restricts a search to the finding's entity, if it has one.
func (f *Finding) forEntity(search string) string {
	if f.Handle == 0 {
		return search
	}
	return f.self() + " && " + search
}

// self returns the shortest name that a search takes for the entity and no other.
func (f *Finding) self() string {
	ref := past.RefTo(f.Entity)
	ref.HasUID = false
	return ref.String()
}

func (f *Finding) setValue(x float64) {
	f.value = x
	f.record = x
	f.hasValue = true
}
