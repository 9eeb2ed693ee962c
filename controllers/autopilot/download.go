package autopilot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// download returns an artifact's bytes, and only if they have its checksum.
func download(ctx context.Context, c *http.Client, artifact api.Artifact, limit time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	binary, err := fetch(ctx, c, artifact.URL)
	if err != nil {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%s did not arrive within %v", artifact.URL, limit)
		}
		return nil, err
	}
	sum := sha256.Sum256(binary)
	if got := hex.EncodeToString(sum[:]); !strings.EqualFold(got, artifact.SHA256) {
		return nil, fmt.Errorf("checksum mismatch: %s has SHA-256 %s, and the Plan expects %s",
			artifact.URL, got, artifact.SHA256)
	}
	return binary, nil
}

func fetch(ctx context.Context, c *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d %s", url, response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s was cut short: %w", url, err)
	}
	return body, nil
}
