package main

func Example() {
	main()
	// Output:
	// massdebug: tripwire "strayed" tripped at tick 263: 1 matched len(Position) > 70
	//   #1952 (entity 1952.0) at (-68, 17, 0): Position = (-68, 17)
}
