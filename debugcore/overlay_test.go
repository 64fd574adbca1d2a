package debugcore_test

import (
	"slices"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func vitalsRow(property string) debugcore.Overlay {
	return debugcore.Overlay{Category: "Soldier", Fragment: "vitals", Property: property}
}

func TestOverlayText(t *testing.T) {
	type (
		age      int
		weather  struct{ Wind float64 }
		settings struct{ Mass int }
		shared   struct{ *settings }
	)
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith(debugcore.WithEnum("vitals.Stance", "Prone", "Standing"))
		e := s.soldiers(-4)[0]
		*get[vitals](s, e) = vitals{Health: 12.5, Stance: 1} // pooled, which overlays include
		add(s, e, age(33))
		add(s, e, shared{&settings{80}})

		for _, c := range []struct{ fragment, property, want, warning string }{
			{"vitals", "Health", "#-4 12.5", ""},
			{" FVitals ", " alive", "#-4 false", ""},
			{"vitals", "Stance", "#-4 Standing", ""},
			{"vitals", "Name", `#-4 ""`, ""},
			{"debugcore_test", "vitals.Health", "#-4 12.5", ""},
			{"age", "Value", "#-4 33", ""},
			{"shared", "Mass", "#-4 80", ""},
			{"", "", "#-4", ""},
			{"vitals", "", "#-4", ""},
			{"vitals", "Helth", "#-4", `did you mean "Health"`},
			{"vitls", "Health", "#-4", `did you mean "vitals"`},
			{"follows", "Leader", "", ""},
			{"weather", "Wind", "#-4", "not registered yet"},
		} {
			frame := label(t, d, watch(debugcore.Overlay{Category: "Soldier", Fragment: c.fragment, Property: c.property}))
			require.Equal(t, c.want, strings.Join(textsOf(frame), "|"), c)
			if c.warning == "" {
				require.Empty(t, frame.Warnings, c)
			} else {
				require.Contains(t, frame.Warnings[0].String(), c.warning)
			}
		}

		arche.AddResource(&s.World, &weather{2.5})
		frame := label(t, d, watch(debugcore.Overlay{Category: "Soldier", Fragment: "weather", Property: "Wind"}))
		require.Equal(t, []string{"#-4 2.5"}, textsOf(frame), "a resource that appears later resolves")
		require.Equal(t, drawq.Yellow, frame.Items[0].Color)
		require.Contains(t, label(t, d, watch(debugcore.Overlay{Category: "Solder"})).Warnings[0].String(), `did you mean "Soldier"`)
	})
}

func TestOverlaysStackBelowTheHead(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		s.soldiers(0)
		head := debugcore.WithHeadHeight(func(p *debugcore.Pen) float32 { return debugcore.Get[vitals](p).Health })
		from := func(x float32) drawq.Camera { return drawq.Camera{Position: drawq.Vec3{X: x}, Up: drawq.Vec3{Y: 4}} }
		for _, c := range []struct {
			unit, scale float32
			camera      drawq.Camera
			third       drawq.Vec3
		}{
			{100, 1, drawq.Camera{}, drawq.Vec3{Z: 85}},
			{100, 1, from(1000), drawq.Vec3{Y: -30, Z: 100}},
			{100, 1, from(10), drawq.Vec3{Y: -5, Z: 100}},
			{100, 2, from(1e6), drawq.Vec3{Y: -600, Z: 100}},
			{1, 1, from(1e6), drawq.Vec3{Y: -3, Z: 100}},
		} {
			settings := watch(vitalsRow("Health"), debugcore.Overlay{Category: "Drone"}, vitalsRow("Alive"), vitalsRow("Flags"))
			settings.Camera, settings.LineStepScale = c.camera, c.scale
			items := label(t, attachWith(head, debugcore.WithUnit(c.unit)), settings).Items
			require.Equal(t, drawq.Vec3{Z: 100}, items[0].Pos)
			require.InDelta(t, 0, items[2].Pos.Sub(c.third).Length(), 1e-4, "%+v", c)
		}
	})
}

func TestOverlaysFallBackOnTheAnchorForOneHop(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		d := attachWith(debugcore.WithAnchor("follows.Leader"), debugcore.WithHeadHeight(func(p *debugcore.Pen) float32 {
			return debugcore.Get[vitals](p).Health
		}))
		leader := s.soldiers(40)[0]
		for uid := range int64(2) {
			e := s.NewEntity()
			add(s, e, drone{})
			add(s, e, badge{uid})
			add(s, e, follows{leader})
			leader = e
		}
		settings := watch(debugcore.Overlay{Category: "Drone", Fragment: "badge", Property: "Number"})
		frame := label(t, d, settings)
		require.Equal(t, []string{"#0 0"}, textsOf(frame))
		require.Equal(t, drawq.Vec3{X: 40, Z: 100}, frame.Items[0].Pos)

		settings.Camera, settings.MaxDist = drawq.Camera{Up: drawq.Vec3{Z: 1}}, 40
		require.Len(t, label(t, d, settings).Items, 1, "measured to the anchor's position, not its head")
		settings.MaxDist = 39
		require.Empty(t, label(t, d, settings).Items)
	})
}

func TestOverlayLimits(t *testing.T) {
	s := newSquad()
	get[vitals](s, s.soldiers(3, 2, 1)[2]).Name = strings.Repeat("é", 500)
	d := attach(t, &s.World, squadVocabulary())
	settings := watch(slices.Repeat([]debugcore.Overlay{vitalsRow("Name")}, 256)...)
	settings.MaxCount = 2
	texts := textsOf(label(t, d, settings))
	require.Len(t, texts, 2*256, "the budget counts UIDs, not rows")
	require.Equal(t, "#1 "+strings.Repeat("é", 126)+"…", texts[0])

	settings.Overlays = append(settings.Overlays, vitalsRow("Name"))
	_, err := d.DrawTextOverlays(settings)
	require.ErrorContains(t, err, "limit of 256")
	settings.Overlays, settings.LineStepScale = settings.Overlays[:1], nan
	_, err = d.DrawTextOverlays(settings)
	require.ErrorContains(t, err, "LineStepScale is NaN")
}

func TestParseOverlay(t *testing.T) {
	for text, want := range map[string][3]string{
		"Agent":                  {"Agent"},
		"Agent:":                 {"Agent"},
		"Host.Fx: Health":        {"Host.Fx", "Health"},
		"A:Path.Points[2].X":     {"A", "Path", "Points[2].X"},
		"A:Box[pkg.Pos].Value.X": {"A", "Box[pkg.Pos]", "Value.X"},
	} {
		got, err := debugcore.ParseOverlay(text)
		require.NoError(t, err)
		require.Equal(t, want, [3]string{got.Category, got.Fragment, got.Property})
	}
	for _, text := range []string{"", ":Health", "A:Health.", "A:.Current"} {
		_, err := debugcore.ParseOverlay(text)
		require.ErrorContains(t, err, "want Category:Fragment.Property")
	}
}

func TestNamesFeedThePickers(t *testing.T) {
	s := newSquad()
	s.soldiers(1)
	d := attach(t, &s.World, squadVocabulary())
	require.Equal(t, []string{"badge", "drone", "follows", "soldier", "spot", "vitals"}, d.WatchableFragmentNames())
	require.Equal(t, []string{"X", "Y", "Z"}, d.WatchablePropertyNames(" FSpot"))
	require.Equal(t, []string{"badge", "soldier", "spot", "vitals"}, d.CategoryFragmentNames("soldier"))
	require.Equal(t, []string{"follows", "badge"}, d.CategoryFragmentNames("Drone"))
	require.Equal(t, "Flying drone", d.CategoryDisplayName("Drone"))
	require.Empty(t, d.WatchablePropertyNames("nothing"))
	require.Empty(t, d.CategoryFragmentNames("nothing"))
	require.Empty(t, d.CategoryDisplayName("nothing"))
}
