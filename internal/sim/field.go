package sim

import (
	"cmp"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
)

// The armies meet in skirmishes of 16 against 16, strung along winding fronts. An agent sees only
// its own skirmish, whose posts are 512 adjacent bytes. Skirmishes replace a spatial index, which
// would cost more to rebuild than the whole tick.
const (
	postsPerSkirmish = 32
	skirmishWidth    = 1800 // along the front
	skirmishDepth    = 4200 // from one front to the next
	campDistance     = 1500 // from the front
	// farAway is both coordinates of a vacant post. Its square is still finite in a float32.
	farAway = 1e18
)

type skirmish struct {
	center vec
	// forward points from the first team's camp to the second's.
	forward        vec
	obstacle       vec
	obstacleRadius float32
}

// postState is the agent that holds a post, and that agent's destination. A post is a slot in a
// skirmish, identified by its index in war.posts. Even posts belong to the first team.
type postState struct {
	x, y  float32
	agent arche.Entity
}

var vacant = postState{x: farAway, y: farAway}

func teamOf(post int32) uint8 { return uint8(post & 1) }

func (w *war) skirmishOf(post int32) *skirmish { return &w.skirmishes[post/postsPerSkirmish] }

// skirmishPosts returns all the posts of a post's skirmish, and the index of the first.
func (w *war) skirmishPosts(post int32) (posts []postState, first int32) {
	first = post - post%postsPerSkirmish
	end := min(int(first)+postsPerSkirmish, len(w.posts))
	return w.posts[first:end], first
}

// attackDirection returns the direction in which a post's team attacks.
func (w *war) attackDirection(post int32) vec {
	if teamOf(post) == 0 {
		return w.skirmishOf(post).forward
	}
	return w.skirmishOf(post).forward.Scale(-1)
}

// pointInLane returns a random point near a post's lane, at the given distance behind the front. Each
// pair of opposing posts has a lane that crosses the front.
func (w *war) pointInLane(post int32, behind float32) vec {
	const laneWidth = skirmishWidth / (postsPerSkirmish / 2.0)
	s := w.skirmishOf(post)
	lane := post % postsPerSkirmish / 2
	across := float32(float32(lane)*laneWidth) - (skirmishWidth-laneWidth)/2
	onFront := s.center.Add(rightOf(s.forward).Scale(across))
	point := onFront.Sub(w.attackDirection(post).Scale(behind))
	return point.Add(w.random.inDisc(laneWidth))
}

// layOutField returns n skirmishes, ordered from the middle outwards. Fronts run along X. It builds a
// grid of candidate sites and keeps the n that are closest to a meandering valley, with some noise to
// roughen the edges.
func layOutField(n int, r random) []skirmish {
	type site struct {
		skirmish
		remoteness float32
	}
	size := sqrt(float32(n) * skirmishWidth * skirmishDepth)
	phase := r.between(0, 1)
	meander := func(x float32) float32 {
		broad := approxSine(x / size * 0.4)
		fine := approxSine(x/24000+phase) - approxSine(phase)
		return float32(broad*max(broad, -broad)*size*0.17) + float32(fine*900)
	}

	fronts := int(size*0.8/skirmishDepth) + 1
	columns := int(size*1.4/skirmishWidth) + 1
	sites := make([]site, 0, (2*fronts+1)*(2*columns+1))
	for column := -columns; column <= columns; column++ {
		x := float32(float32(column) * skirmishWidth)
		along, _ := normalize(vec{X: 200, Y: meander(x+100) - meander(x-100)})
		for front := -fronts; front <= fronts; front++ {
			offset := float32(float32(front) * skirmishDepth)
			center := vec{X: x, Y: offset + meander(x)}
			u, v := center.X/size, center.Y/size
			hillsY := approxSine(float32(v*3.1) + float32(0.3*approxSine(u*2.3)) + phase)
			hillsX := approxSine(float32(u*2.7) + float32(0.3*approxSine(v*1.9)))
			hills := hillsY * hillsX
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
	// Order the skirmishes in growing ellipses, so that the first few hundred entities fill a screen.
	const screenAspect = 1.7
	distance := func(s skirmish) float32 { return vec{X: s.center.X, Y: s.center.Y * screenAspect}.Length() }
	slices.SortStableFunc(field, func(a, b skirmish) int { return cmp.Compare(distance(a), distance(b)) })
	return field
}
