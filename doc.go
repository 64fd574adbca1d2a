// Package massdebug is a read-only debugger and flight recorder for simulations on the Arche and Ark ECSs. One call
// keeps the evidence:
//
//	s, err := massdebug.Start(world, massdebug.Config{})
//	if err != nil {
//		log.Fatal(err)
//	}
//	defer s.Close() // on a panic, saves the recent ticks; the panic then goes on
//	for running {
//		s.BeginSystem("Move") // so that every change has a writer
//		move()
//		s.Tick()
//	}
//
// The command "massdebug suspects FILE" then points at the tick, the system and the line where the run went wrong.
//
//   - To watch the world in a browser, set [Config.Addr].
//   - To write every tick to a file, which survives log.Fatal and a kill too, set [Config.Path].
//   - To catch a fault as it happens, set [Config.Tripwires].
//   - To declare the position, the UID, categories and layers, set [Config.Options].
//   - To draw or search from your own code, call [Session.Debugger].
//   - To ask about the past, or to save it now, call [Session.Recorder].
//
// Under arche-model or ark-tools, use package modeldebug or appdebug instead. In a test, use package debugtest.
// This package compiles both ECSs and the panel; packages debugcore and record have the parts on their own.
package massdebug
