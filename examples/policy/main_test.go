package main

func Example() {
	main()
	// Output:
	// asked: mail.send {"to":"all@example.com","text":"Issue 1 is closed."}
	// done: tracker.close {"number":1}
	// done: mail.send {"to":"team@example.com","text":"Issue 1 is closed."}
	// done: mail.send {"to":"all@example.com","text":"Issue 1 is closed."}
	// declined: mail.send {"to":"press@example.org","text":"Issue 1 is closed."}
	// the run is done: ["fulfilled","fulfilled","rejected"]
}
