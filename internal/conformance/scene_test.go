package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
)

// Components of a story, and its resource.
type (
	Nickname struct{ Text string }
	Purse    struct {
		Coins []int32
		Best  *int32
	}
	Chain struct {
		Value float64
		Next  *Chain
	}
	// Hit is added by one system, and removed by the next.
	Hit    struct{}
	Season struct{ Day int }
)

// lateComponents are registered when an entity first gets them.
var lateComponents = []any{Enemy{}, Nickname{}, Purse{}, Chain{}, Hit{}}

// chainValues has the value in a Chain, and then the one behind each of its 20 pointers.
type chainValues [21]float64

func chainPath(depth int) string { return "Chain" + strings.Repeat(".Next", depth) + ".Value" }

var chainEnd = chainPath(20)

type handle struct{ index, generation uint32 }

func (h handle) String() string { return fmt.Sprintf("%d.%d", h.index, h.generation) }

func handleOf(e debugcore.Entity) handle { return handle{e.Index, e.Generation} }

// actor is a copy of one entity. Nil means that it lacks the component. Scenes share what the pointers lead to, so
// that is never changed.
type actor struct {
	handle     handle
	entity     entity
	identity   *Identity
	position   Position
	health     *Health
	nickname   *Nickname
	purse      *Purse
	chain      *chainValues
	enemy, hit bool
}

func (a actor) equals(other actor) bool { return a == other || reflect.DeepEqual(a, other) }

// uid returns 0 if the actor has none.
func (a actor) uid() int32 {
	if a.identity == nil {
		return 0
	}
	return a.identity.ID
}

// values prints each of the actor's fields, by component and then by path.
func (a actor) values() map[string]map[string]string {
	values := map[string]map[string]string{
		"Position": {"Position.X": fmt.Sprint(a.position.X), "Position.Y": fmt.Sprint(a.position.Y)},
	}
	if a.identity != nil {
		values["Identity"] = map[string]string{"Identity.ID": fmt.Sprint(a.identity.ID)}
	}
	if a.health != nil {
		values["Health"] = map[string]string{"Health.Current": fmt.Sprint(a.health.Current)}
	}
	if a.nickname != nil {
		values["Nickname"] = map[string]string{"Nickname.Text": a.nickname.Text}
	}
	if a.purse != nil {
		values["Purse"] = map[string]string{"Purse": fmt.Sprint(a.purse.Coins, a.best())}
	}
	if a.chain != nil {
		values["Chain"] = map[string]string{}
		for depth, value := range a.chain {
			values["Chain"][chainPath(depth)] = fmt.Sprint(value)
		}
	}
	if a.enemy {
		values["Enemy"] = map[string]string{}
	}
	if a.hit {
		values["Hit"] = map[string]string{}
	}
	return values
}

// best returns Purse.Best, or -1 if there is none.
func (a actor) best() int32 {
	if a.purse == nil || a.purse.Best == nil {
		return -1
	}
	return *a.purse.Best
}

// changesTo describes each difference from another actor, in the order of a history.
func (a actor) changesTo(other actor) []string {
	if a.equals(other) {
		return nil
	}
	var changes []string
	was, is := a.values(), other.values()
	for component := range is {
		if was[component] == nil {
			changes = append(changes, describeChange(component, "absent", "present"))
		}
	}
	for component, fields := range was {
		if is[component] == nil {
			changes = append(changes, describeChange(component, "present", "absent"))
			continue
		}
		for path, old := range fields {
			if now := is[component][path]; now != old {
				changes = append(changes, describeChange(path, old, now))
			}
		}
	}
	// Without the last name of a path in a chain, the shortest comes first.
	slices.SortFunc(changes, func(a, b string) int {
		return strings.Compare(strings.Replace(a, ".Value", "", 1), strings.Replace(b, ".Value", "", 1))
	})
	return changes
}

// describeChange puts a change in a history, a difference in a diff, and the model's own in the same words.
func describeChange(path, old, now string) string {
	isComponent := !strings.Contains(path, ".")
	switch {
	case isComponent && old == "absent":
		return path + " added"
	case isComponent && now == "absent":
		return path + " removed"
	case strings.HasPrefix(path, "Purse"):
		return "Purse changed"
	}
	return fmt.Sprintf("%s %s -> %s", path, old, now)
}

// scene is a full copy of the world, at a point where the host called the debugger.
type scene struct {
	kind   sceneKind
	beat   beatKind
	run    int
	tick   int64
	system string // that has just run
	// parent is the scene that the host made this one from, which after a rollback is the one that it restored. It is
	// nil at the start, and after a restart.
	parent *scene
	// afterReset says that the parent is of another world, and afterRollback that it has been restored.
	afterReset, afterRollback bool
	// idle says that nothing has changed since the parent.
	idle bool
	// tripped says that a tripwire tripped here.
	tripped bool

	day      int
	cast     []actor // in order of birth
	byHandle map[handle]*actor
	// unregistered names the lateComponents that the world does not have yet. If they are announced, a search may.
	unregistered []string
	announced    bool
}

type sceneKind string

const (
	startingState sceneKind = "the starting state"
	afterSystem   sceneKind = "the end of a system"
	endOfTick     sceneKind = "the end of a tick"
	endOfPause    sceneKind = "the end of a pause"
	atPanic       sceneKind = "a panic"
)

func (sc *scene) String() string {
	return fmt.Sprintf("%s in run %d, tick %d, %s", sc.kind, sc.run, sc.tick, sc.system)
}

// callsTick reports whether the host called Tick at the scene, or closed the recorder.
func (sc *scene) callsTick() bool { return sc.kind == endOfTick || sc.kind == endOfPause }

// knows reports whether a search may name all components of an expression.
func (sc *scene) knows(expression string) bool {
	isNamed := func(component string) bool { return strings.Contains(expression, component) }
	return sc.announced || !slices.ContainsFunc(sc.unregistered, isNamed)
}

func (sc *scene) enemies() int {
	count := 0
	for _, a := range sc.cast {
		if a.enemy {
			count++
		}
	}
	return count
}

// naming is how a debugger tells entities apart, and what it calls them.
type naming struct {
	// hasUID says that Identity.ID is the UID, and declared that this is no guess.
	hasUID, declared bool
}

// same reports whether an actor is still the same entity in a later scene of its world.
func (n naming) same(was, is *actor) bool {
	if was == nil || is == nil || was.handle != is.handle {
		return false
	}
	return !n.declared || was.uid() == 0 || was.uid() == is.uid()
}

// earlier returns an actor as it was in an earlier scene, or nil if that did not have it.
func (n naming) earlier(is *actor, then *scene) *actor {
	if was := then.byHandle[is.handle]; n.same(was, is) {
		return was
	}
	return nil
}

// label is an entity's UID, or else its index.
type label struct {
	number   int64
	lacksUID bool
}

func (n naming) label(a *actor) label {
	if n.hasUID && a.identity != nil {
		return label{number: int64(a.identity.ID)}
	}
	return label{number: int64(a.handle.index), lacksUID: n.hasUID}
}

func labelOf(e debugcore.Entity) label {
	number, _ := e.UID.Int64()
	return label{number, e.LacksUID}
}
