// Package routes tests the two routes by which users bring a controller, as a command and in Go, on one small operator.
// RIGHTING_BACKEND=envtest runs its tests on a real API server.
package routes
