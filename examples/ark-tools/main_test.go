package main

func Example() {
	main()
	// Output:
	// massdebug: tripwire "drained" tripped at tick 51, after Heat: 2 matched Battery.Charge < 0
	//   #2 (entity 2.0) at (50, 0, 0): Battery.Charge = -1
	//   #3 (entity 3.0) at (56, 0, 0): Battery.Charge = -1
}
