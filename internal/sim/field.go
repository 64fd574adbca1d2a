package sim

import (
	"cmp"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
)

// The armies meet in skirmishes of 16 against 16, strung along winding fronts. An agent sees only
// its own skirmish, whose posts are 512 adjacent bytes. That stands in for a spatial index, which
// would cost more to rebuild than the whole tick.
const (
	postsPerSkirmish = 32
	skirmishWidth    = 1800 // along the front
	skirmishDepth    = 4200 // from one front to the next
	campDistance     = 1500 // from the front
	// nowhere is the position of a vacant post. Its square is still finite.
	nowhere = 1e18
)

type skirmish struct {
	center vec
	// forward points from the first team's camp to the second's.
	forward        vec
	obstacle       vec
	obstacleRadius float32
}

// post is a place in a skirmish: who holds it, and where that agent is bound for. Even posts
// are the first team's.
type post struct {
	x, y  float32
	agent arche.Entity
}

var vacant = post{x: nowhere, y: nowhere}

func teamOf(post int32) uint8 { return uint8(post & 1) }

func (w *war) skirmishOf(post int32) *skirmish { return &w.skirmishes[post/postsPerSkirmish] }

// postsAround returns the posts of the skirmish that a post belongs to, and the first one's index.
func (w *war) postsAround(post int32) (posts []post, first int32) {
	first = post - post%postsPerSkirmish
	return w.posts[first:min(int(first)+postsPerSkirmish, len(w.posts))], first
}

// advanceOf returns the direction in which a post's team attacks.
func (w *war) advanceOf(post int32) vec {
	if teamOf(post) == 0 {
		return w.skirmishOf(post).forward
	}
	return w.skirmishOf(post).forward.Scale(-1)
}

// inLane returns a point near a post's own lane, at a distance behind the front.
func (w *war) inLane(post int32, behind float32) vec {
	const laneWidth = skirmishWidth / (postsPerSkirmish / 2.0)
	s := w.skirmishOf(post)
	across := float32(float32(post%postsPerSkirmish/2)*laneWidth) - (skirmishWidth-laneWidth)/2
	return s.center.Add(rightOf(s.forward).Scale(across)).Sub(w.advanceOf(post).Scale(behind)).Add(w.random.inDisc(laneWidth))
}

// layOutField returns n skirmishes, from the middle outwards. Fronts run along X. Of a grid of
// sites it keeps the ones closest to a meandering valley, with some noise to fray the edges.
func layOutField(n int, r random) []skirmish {
	type site struct {
		skirmish
		remoteness float32
	}
	size := sqrt(float32(n) * skirmishWidth * skirmishDepth)
	phase := r.between(0, 1)
	meander := func(x float32) float32 {
		broad, fine := wave(x/size*0.4), wave(x/24000+phase)-wave(phase)
		return float32(broad*max(broad, -broad)*size*0.17) + float32(fine*900)
	}

	fronts, ranks := int(size*0.8/skirmishDepth)+1, int(size*1.4/skirmishWidth)+1
	sites := make([]site, 0, (2*fronts+1)*(2*ranks+1))
	for rank := -ranks; rank <= ranks; rank++ {
		x := float32(float32(rank) * skirmishWidth)
		along, _ := split(vec{X: 200, Y: meander(x+100) - meander(x-100)})
		for front := -fronts; front <= fronts; front++ {
			offset := float32(float32(front) * skirmishDepth)
			center := vec{X: x, Y: offset + meander(x)}
			u, v := center.X/size, center.Y/size
			hills := wave(float32(v*3.1)+float32(0.3*wave(u*2.3))+phase) * wave(float32(u*2.7)+float32(0.3*wave(v*1.9)))
			valley := vec{X: x, Y: offset * 1.8}.Length()
			remoteness := valley * (1 + float32(hills*0.35)) * r.between(0.9, 1.1)
			sites = append(sites, site{skirmish{center: center, forward: rightOf(along)}, remoteness})
		}
	}
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.remoteness, b.remoteness) })

	field := make([]skirmish, n)
	for i := range field {
		field[i] = sites[i].skirmish
	}
	// In ellipses, so that the first few hundred entities fill a screen.
	const screenAspect = 1.7
	rank := func(s skirmish) float32 { return vec{X: s.center.X, Y: s.center.Y * screenAspect}.Length() }
	slices.SortStableFunc(field, func(a, b skirmish) int { return cmp.Compare(rank(a), rank(b)) })
	return field
}
