package main

func Example() {
	main()
	// Output:
	// broken: 1
	// #73588 (entity 73588.0) at (NaN, NaN, 0)
	//   Circles: 73075.0 (#73075)
	//   Orbit: {Radius:0 Angle:+Inf}
	//   Position: (NaN, NaN)
}
