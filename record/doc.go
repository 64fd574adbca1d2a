// Package record is a flight recorder for an ECS world. It records every tick exactly, for about the
// cost of copying the world, and can return a [debugcore.Debugger] on any recorded tick.
//
// Most programs start it through massdebug.Start. On a debugger of your own:
//
//	rec, err := record.Start(d, record.Options{CrashDir: "crashes"})
//	defer rec.Close() // also saves on a panic
//	for running {
//		step()
//		d.Tick() // records
//	}
//
// To record:
//   - the latest ticks, in memory: [Start];
//   - every tick, in a file as well: [Options.Path];
//   - after each system, so that answers name the system: [Options.EachSystem];
//   - fewer components or ticks: [Options.Only], [Options.Except], [Options.Every];
//   - a seed or a parameter of the run: [Options.Labels].
//
// To save the ticks in memory to a file:
//   - now: [Recorder.Save], or [Recorder.SaveRecent] if your program must never wait;
//   - when a tripwire trips: [Options.SaveOnTrip];
//   - at a panic: [Options.CrashDir] or [Recorder.SaveOnPanic], and [Recorder.NotePanic] if you recover from it.
//
// To end a recording, call [Recorder.Close], or [Recorder.Stop] to keep its ticks in memory.
//
// To look back:
//   - at a file, in any program and on any machine: [Open];
//   - at what it holds: [Recording.Info], and [Recorder.Status] for a recorder's memory and time;
//   - at one tick: [Recording.At] and [Recording.Last];
//   - at the world after one system: [Recording.SystemsIn] and [Recording.AfterSystem];
//   - at one run, or at some ticks: [Recording.Run] and [Recording.Between];
//   - when you have only a debugger: [Of] and [RecorderOf].
//
// To find a cause:
//   - with no idea where to start: [Recording.Suspects];
//   - the first tick at which a search matches: [Recording.First];
//   - what changed an entity or a resource: [Recording.History];
//   - a number over time: [Recording.Series];
//   - what each system costs and touches: [Recording.Systems];
//   - where two runs diverge: [Diff].
//
// To write some ticks to a smaller file, call [Recording.Trim].
//
// The command massdebug opens a file without any code. The manual is docs/reference/recording.md.
package record
