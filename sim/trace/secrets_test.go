package trace

import (
	"strings"
	"testing"
)

// hides checks a text in which each part between « and » is to be redacted, and nothing else.
func hides(t *testing.T, s *Secrets, marked ...string) {
	t.Helper()
	for _, text := range marked {
		var plain, want string
		for rest := text; rest != ""; {
			var open, secret string
			open, rest, _ = strings.Cut(rest, "«")
			secret, rest, _ = strings.Cut(rest, "»")
			if plain, want = plain+open+secret, want+open; secret != "" {
				want += Redacted
			}
		}
		if got := s.Redact(plain); got != want || s.Redact(got) != want {
			t.Errorf("got %q, and then %q; want %q", got, s.Redact(got), want)
		}
	}
}

func TestPasswordsInConnectionStrings(t *testing.T) {
	hides(t, &Secrets{},
		"postgres://me:«p@ss:w»@db:5432/app and redis://:«pw»@cache, from me@example.com", "sftp://me@corp:«pw»@host/",
		"me:«p@s/s»@tcp(db:3306)/app me:«pw»@unix(/tmp/s)/app me:«pw»@/app", `{"dsn":"mysql://me:«pw»@tcp(db)/app"}`,
		"host=db password=«a&b;c» dbname=app", `password='«a \' b»' user=me`, "password = «pw» user=me", `dsn="user=me password=«pw»"`,
		"jdbc:mysql://db/app?user=me&password=«pw»&token=«t»&ssl=true", "jdbc:sqlserver://db;password={«a;b»};user=me",
		"Server=db;Pwd=«pw»;Initial Catalog=app", "AccountKey=«YQ==»;Suffix=x", "jdbc:oracle:thin:me/«pw»@//db:1521/app",
		`--db-password=«pw» PGPASSWORD="«a b»" {"adminPassword": "«pw»"}`,
		"http://db:8080/a@b db:1.2@sha256:abc PWD=/src secret=login ValidPassword=True self.password==1 password= user=me",
		`{"url":"http://db:80","by":"me@example.com"} jdbc:oracle:thin:@//db`,
	)
}

func TestNamesAndCountsAreLeftAlone(t *testing.T) {
	r := NewRecorder()
	r.Secrets.AddSecret([]byte(`{"stringData":{"username":"postgres","limit":"1000000","size":"10Gi","password":"orders","pin-password":"1000",
		"admin-password":"swordfish","token":"123456","other":"s3cr3t","uri":"mysql://me:in%2Fside@db/app"}}`))
	r.Add(Event{Type: Request, Call: Call{Kind: "Pod", Name: "orders-0"}})
	hides(t, &r.Secrets,
		`postgres wrote Pod "orders-0" 1000 times, of 1000000, in 10Gi`, "«swordfish» «123456» «s3cr3t» «in/side»",
		"password=«orders», postgres://postgres:«1000»@orders", "«b3JkZXJz» «cG9zdGdyZXM=»", "«mysql://me:in%2Fside@db/app»")
}

func TestVariablesNamedLikeSecrets(t *testing.T) {
	var s Secrets
	s.AddEnviron([]string{"AWS_SECRET_ACCESS_KEY=one/1", "MYSQL_PWD=two-2", "apiKey=three", "DB_PASS=42", "DB=me:four4@tcp(db)/app",
		"PWD=/src/app", "TLS_SECRET_NAME=serving", "TOKEN_FILE=/run/token", "USE_AUTH=true", "MAX_TOKENS=4000000", "KEYCLOAK_REALM=shop"})
	s.AddPasswords([]byte(`{"env":[{"name":"API_TOKEN","value":"in a pod"},{"name":"MODE","value":"careful"}]}`))
	hides(t, &s, "«one/1» «two-2» «three» «four4» «in a pod»", `42, DB_PASS=«42», DB_PASS is "«42»"`,
		"/src/app serving /run/token USE_AUTH=true 4000000 shop careful")
	got := s.RedactObject([]byte(`{"env":[{"name":"A_TOKEN","value":"1"},{"name":"B","value":"1"}],"image":"three:1"}`))
	if want := `{"env":[{"name":"A_TOKEN","value":"[redacted]"},{"name":"B","value":"1"}],"image":"three:1"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
