// Package massdebug is a read-only debugger and flight recorder for simulations on the Arche and Ark ECSs. One call
// keeps the evidence:
//
//	s, err := massdebug.Start(world, massdebug.Config{})
//	if err != nil {
//		log.Fatal(err)
//	}
//	defer s.Close() // also saves the recent ticks on a panic, which then goes on
//	for running {
//		s.BeginSystem("Move") // so that every change has a writer
//		move()
//		s.Tick()
//	}
//
// The command massdebug then opens the file, and finds the tick and the system behind a change.
//
//   - To watch the world in a browser, set [Config.Addr].
//   - To write every tick to a file, set [Config.Path].
//   - To catch a fault as it happens, set [Config.Tripwires].
//   - To draw or search from your own code, call [Session.Debugger]; to ask about the past, [Session.Recorder].
//
// Under arche-model or ark-tools, use package modeldebug or appdebug instead. In a test, use package debugtest.
// This package compiles both ECSs and the panel; packages debugcore and record have the parts on their own.
package massdebug
