// Package record is a flight recorder for an ECS world. It keeps every tick exactly, for about the
// cost of copying the world, and gives any of them back as a [debugcore.Debugger].
//
//	rec, err := record.Start(d, record.Options{})
//	defer rec.Close()
//	defer rec.SaveOnPanic("crash.mdrec")
//	for running {
//		step()
//		d.Tick() // records
//	}
//
// To record:
//   - the latest ticks in memory: [Start]; every tick in a file too: [Options.Path];
//   - less: [Options.Only], [Options.Except], [Options.Every];
//   - to see what it holds and what it has cost: [Recorder.Status] and [Recording.Info].
//
// To keep what memory holds:
//   - now: [Recorder.Save];
//   - when something goes wrong: [Options.SaveOnTrip] and [Recorder.SaveOnPanic].
//
// To look back:
//   - at a file, in any program and on any machine: [Open];
//   - at one tick, of a file or of a recorder: [Recording.At];
//   - at the world after one system: [Recording.SystemsIn] and [Recording.AfterSystem].
//
// To find a cause, with [Options.EachSystem] if the system is to be named:
//   - the first tick at which a search matches: [Recording.First];
//   - who changed an entity or a resource: [Recording.History];
//   - a number over time: [Recording.Series];
//   - what each system costs and touches: [Recording.Systems];
//   - where two runs part: [Diff].
//
// The command massdebug opens a file without any code. The manual is docs/recording.md.
package record
