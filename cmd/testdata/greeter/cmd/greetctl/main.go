// Command greetctl is not the operator.
package main

func main() {}
