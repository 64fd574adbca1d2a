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
//   - fewer components or ticks: [Options.Only], [Options.Except], [Options.Every].
//
// To note a seed or a parameter of the run, set [Options.Labels].
//
// To see what a recorder holds and what it has cost, call [Recording.Info] and [Recorder.Status].
//
// To save the ticks in memory to a file:
//   - now: [Recorder.Save], or [Recorder.SaveRecent] if the host must never wait;
//   - when something goes wrong: [Options.SaveOnTrip], and [Options.CrashDir] or [Recorder.SaveOnPanic].
//
// To write some ticks of any recording to a smaller file, call [Recording.Between] and [Recording.Trim].
//
// To look back:
//   - at a file, in any program and on any machine: [Open];
//   - at one tick, of a file or of a recorder: [Recording.At] and [Recording.Last];
//   - at the world after one system: [Recording.SystemsIn] and [Recording.AfterSystem].
//
// To find a cause (record with [Options.EachSystem] to have the answer name the system):
//   - the first tick at which a search matches: [Recording.First];
//   - what changed an entity or a resource: [Recording.History];
//   - a number over time: [Recording.Series];
//   - what each system costs and touches: [Recording.Systems];
//   - where two runs diverge: [Diff].
//
// The command massdebug opens a file without any code. The manual is docs/reference/recording.md.
package record
