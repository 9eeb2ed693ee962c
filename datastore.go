package righting

// Datastore is the login that the scenario's user has for a database server. Reach the server with [Process.Dial].
type Datastore struct {
	// Address is the host and port.
	Address                  string
	User, Password, Database string
	// URL is all of that as a postgres:// URL, or as mysql:// followed by a go-sql-driver DSN.
	URL string
}

// Datastore returns the login for a datastore as it is now. Its password is not the server's while a step has made it
// wrong, or has rotated the server's.
func (w *World) Datastore(name string) (Datastore, error) {
	d, err := w.world.Datastores.Get(name)
	if err != nil {
		return Datastore{}, err
	}
	login := d.Login
	return Datastore{Address: login.Address(), User: login.User, Password: login.Password, Database: login.Database, URL: login.URL()}, nil
}
