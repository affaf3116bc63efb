# Model-labelled. Each `problems` entry is one problem on that line, in the words of several reviewers.
- code: 'cur.execute(f"SELECT * FROM invoices WHERE customer = ''{customer}''")'
  problems:
    - - "SQL injection: `customer` is interpolated directly into the statement."
      - "A name like O'Brien will break this query, and a crafted one could read everyone's invoices."
      - "Please use a placeholder and pass `(customer,)` as the second argument to `execute`."
    - - "Avoid `SELECT *` here; list the columns the caller uses."
      - "We only need the id and total, but this pulls back every field, including the PDF blob."

- code: 'const profile = JSON.parse(fs.readFileSync(profilePath, "utf8"));'
  problems:
    - - "`readFileSync` blocks the event loop inside a request handler."
      - "Every other request has to wait while we go to disk here. Could this be `await fs.promises.readFile`?"
    - - "`JSON.parse` throws on malformed input and nothing catches it."
      - "If the file is empty or half-written, the SyntaxError takes the whole worker down."
      - "Wrap the parse in try/catch and fall back to the default profile."

- code: 'resp, _ := http.Get(baseURL + "/v1/status")'
  problems:
    - - "The error returned by `http.Get` is discarded."
      - "When the connection is refused, `resp` is nil and the next line panics. Check `err` first."
      - "Please don't assign this to `_`; return it to the caller with some context."
    - - "`http.Get` uses the default client, which has no timeout."
      - "A stalled upstream will hang this goroutine forever. Build the request with a context that has a deadline."
    - - "Missing `defer resp.Body.Close()`."
      - "The body is never closed, so each poll leaks a connection."

- code: 'String label = order.getCustomer().getName() + " / " + coupon.getCode();'
  problems:
    - - "`getCustomer()` returns null for guest checkouts, so this can throw a NullPointerException."
      - "Guest orders don't have a customer attached. Guard that before asking for the name."
    - - "Possible NPE: `coupon` is null when no discount was applied."
      - "Most orders have no coupon, and `getCode()` will blow up on those."
      - "Only append the code if `coupon != null`."

- code: 'def add_tags(item, tags=[], type=None):'
  problems:
    - - "Mutable default argument: the same list is shared by every call."
      - "Tags appended for one item will show up on the next, since the `[]` is only created once."
      - "Default `tags` to None and build a fresh list in the body."
    - - "nit: `type` shadows the builtin."
      - "Could we call the last parameter `kind`? As it stands you can't use `type()` inside this function."

- code: 'users.forEach(async (u) => { await mailer.send(u.email, `<p>Hi ${u.displayName}</p>`); });'
  problems:
    - - "`forEach` doesn't wait for async callbacks, so the function returns before any mail has gone out."
      - "These promises are left floating. Use `for...of`, or `await Promise.all(users.map(...))`."
      - "The job will be marked done while the sends are still in flight."
    - - "`displayName` is user-controlled and goes into the HTML unescaped."
      - "Someone could set their name to an `<a>` tag and get a phishing link into mail from our domain. Encode it first."

- code: 'go func() { totals[region] += fetchTotal(context.Background(), region) }()'
  problems:
    - - "Data race: several goroutines write to `totals` without synchronization."
      - "Go maps aren't safe for this; under load you'll get `fatal error: concurrent map writes`."
      - "Guard the update with a mutex, or send the results over a channel and add them up in one place."
    - - "Pass the request's `ctx` rather than `context.Background()`."
      - "These fetches keep running after the client disconnects, because cancellation never reaches them."

- code: 'if (role == "admin" || attempts > 3) {'
  problems:
    - - "Strings are compared by reference with `==` in Java. Use `\"admin\".equals(role)`."
      - "This only works when `role` happens to be interned; a value loaded from the database will never match."
    - - "Magic number: pull the 3 out into a named constant."
      - "What does 3 stand for? Something like `MAX_LOGIN_ATTEMPTS` would read better."

- code: 'subprocess.run(f"tar czf {archive} {folder}", shell=True)'
  problems:
    - - "Command injection risk: `folder` comes from the request and is run with `shell=True`."
      - "A directory name containing a semicolon would execute whatever follows it."
      - "Pass the arguments as a list and drop the shell."
    - - "The exit status is ignored. Add `check=True`."
      - "If tar fails, say on a full disk, we carry on and report the backup as successful."

- code: 'const city = user.address.city ?? settings.locale.defaultCity;'
  problems:
    - - "`address` is optional on `User`, so reading `.city` can throw a TypeError."
      - "This crashes for anyone who skipped the address step at signup. Use `user.address?.city`."
    - - "`settings.locale` may be undefined until the config has loaded."
      - "The fallback needs a guard too: new workspaces have no locale, so looking up `defaultCity` throws."
      - "Suggest `settings.locale?.defaultCity`."

- code: 'for _, p := range paths { f, _ := os.Open(p); defer f.Close(); scan(f) }'
  problems:
    - - "`defer` inside a loop doesn't run until the function returns."
      - "All the files stay open at once, so a big directory will exhaust file descriptors."
      - "Move the body into a helper so each file is closed at the end of its iteration."
    - - "Unchecked error from `os.Open`."
      - "If a path is missing or unreadable we hand `scan` a nil file and nobody finds out why the result is empty."

- code: 'public static SimpleDateFormat FORMAT = new SimpleDateFormat("YYYY-MM-dd");'
  problems:
    - - "`SimpleDateFormat` is not thread-safe and shouldn't be shared through a static field."
      - "Two requests formatting at the same moment can corrupt each other's output. `DateTimeFormatter` doesn't have that problem."
    - - "`YYYY` is the week-based year; you want `yyyy`."
      - "With this pattern, 30 December 2024 prints as 2025-12-30."
    - - "This field should be `final`."
      - "It's named like a constant, but any class can reassign it."

- code: 'if hashlib.md5(password.encode()).hexdigest() == user.password_hash:'
  problems:
    - - "MD5 is not suitable for password storage. Use argon2 or bcrypt."
      - "If this table ever leaks, fast unsalted digests like these are cracked in minutes."
    - - "Comparing with `==` isn't constant-time."
      - "The equality check stops at the first differing character, which gives a timing side channel."
      - "Use `hmac.compare_digest` for the comparison."

- code: 'useEffect(() => { setInterval(() => refresh(accountId), 5000); }, []);'
  problems:
    - - "The interval is never cleared. Return a cleanup function from the effect."
      - "Polling carries on after the component unmounts, and each remount adds another timer."
    - - "`accountId` is missing from the dependency array."
      - "Stale closure: after switching accounts this still refreshes the one from the first render."
      - "The effect should re-run when `accountId` changes, so `[]` needs to be `[accountId]`."

- code: 'name, age := payload["name"].(string), payload["age"].(float64)'
  problems:
    - - "Unchecked type assertion on `payload[\"name\"]` will panic if it isn't a string."
      - "A request that leaves out the name crashes the handler. Use the comma-ok form and return a 400."
    - - "`.(float64)` panics when age is absent or isn't a number."
      - "The mobile client sends age in quotes, so that assertion will fail at runtime. Check `ok` before using it."

- code: 'String header = new BufferedReader(new FileReader(path)).readLine().trim();'
  problems:
    - - "Resource leak: the reader is never closed."
      - "Use try-with-resources, otherwise we hold on to a file handle for every import."
    - - "`readLine()` returns null at end of stream, so `trim()` can throw."
      - "An empty file gives an NPE here."
    - - "`FileReader` uses the platform default charset on Java 11. Specify UTF-8."
      - "Accented column names will come out garbled on the Windows hosts because no encoding is given."

- code: 'names = [Author.objects.get(id=b.author_id).name for b in Book.objects.all()]'
  problems:
    - - "N+1 query: this fetches each book's author separately."
      - "That's one round trip to the database per row. `select_related(\"author\")` would get it all in a single join."
    - - "`Book.objects.all()` includes soft-deleted books."
      - "Titles that were removed will still contribute to this list. Filter on `deleted_at__isnull=True` like the other views."

- code: 'app.get("/files", (req, res) => res.sendFile(path.join(UPLOADS, req.query.name)));'
  problems:
    - - "Path traversal: `req.query.name` is joined onto the directory without validation."
      - "A name with `../` segments lets the caller read anything the process can."
      - "Resolve the path and confirm it's still under `UPLOADS`, or use the `root` option."
    - - "This route has no authentication middleware."
      - "Anyone can download customer uploads without logging in. Shouldn't `requireUser` be on here?"

- code: 'return fmt.Errorf("Failed to connect with password %s: %v", cfg.Password, err)'
  problems:
    - - "This puts the database password in the error message."
      - "Credentials will end up in our logs as soon as a connection fails. Report the host instead."
    - - "Use `%w` so the underlying error is wrapped."
      - "Formatting with `%v` flattens the cause, so `errors.Is` in the retry loop will never match."
    - - "nit: Go error strings shouldn't be capitalized."
      - "Lowercase \"Failed\", please; it usually gets printed in the middle of another message."

- code: 'if (!cache.containsKey(id)) cache.put(id, loader.load(id));'
  problems:
    - - "Check-then-act race: `containsKey` followed by `put` isn't atomic."
      - "Two threads can both see a miss and load the same entry twice."
      - "`computeIfAbsent(id, loader::load)` does this in one step."
    - - "Nothing is ever evicted from this cache."
      - "The map grows with every distinct id until the heap runs out. Give it a maximum size or a TTL."

- code: 'score = hits / total_requests + latency_sum / len(samples)'
  problems:
    - - "Division by zero when `total_requests` is 0."
      - "Right after startup no requests have been served, so the hit ratio raises. Treat it as 0 in that case."
    - - "An empty `samples` list causes a ZeroDivisionError."
      - "Check that there's at least one sample before averaging the latency."
      - "`len(samples)` can be zero if the window was just flushed."

- code: 'const top = props.scores.sort().slice(0, 9); // ten highest'
  problems:
    - - "`sort()` works in place, so this mutates a prop."
      - "The parent's array gets reordered as a side effect of rendering. Copy it first or use `toSorted`."
    - - "Without a comparator the numbers are sorted as ascending strings."
      - "100 ends up before 25 and 9 comes last, so these aren't the highest scores. Pass `(a, b) => b - a`."
    - - "Off by one: the end index of `slice` is exclusive."
      - "The comment says ten, but this returns nine items."

- code: 'token := fmt.Sprintf("%d", rand.Int63())'
  problems:
    - - "`math/rand` isn't cryptographically secure; use `crypto/rand` for reset tokens."
      - "These values are predictable, so an attacker could work out another user's reset link."
    - - "nit: `strconv.FormatInt` is the more direct way to turn an integer into a string."
      - "No need for `Sprintf` just to convert one number; it adds format parsing and an allocation."

- code: 'try { ledger.post(entry); } catch (Throwable t) { }'
  problems:
    - - "Empty catch block silently swallows the failure."
      - "If posting fails, the entry just disappears and there's no trace of it. At least log it, and preferably rethrow."
    - - "Catching `Throwable` is too broad."
      - "This also traps things like `OutOfMemoryError`, which we can't recover from."
      - "Narrow this to `LedgerException`."

- code: 'config = yaml.load(open(upload_path), Loader=yaml.UnsafeLoader)'
  problems:
    - - "Unsafe deserialization of an uploaded file. Use `yaml.safe_load`."
      - "This loader can construct arbitrary Python objects, so whoever supplies the YAML can run code on the server."
    - - "The file handle is never closed."
      - "Use a `with` block rather than relying on garbage collection to release the file."

- code: 'const client = new BillingClient({ apiKey: "billing-prod-key", baseUrl: "https://staging.example.com" });'
  problems:
    - - "Hardcoded API key. Load it from the environment or the secret store."
      - "Everyone with read access to the repo now has this credential, so it needs to be removed and rotated."
    - - "The base URL is hardcoded; it should come from config."
      - "Production builds will talk to staging with this address baked in."

- code: 'func (c Counter) Inc() { c.mu.Lock(); c.n++ }'
  problems:
    - - "Value receiver: the increment is applied to a copy and lost."
      - "This needs to be `(c *Counter)`, otherwise the caller's count stays at zero."
    - - "The mutex is locked but never unlocked."
      - "`mu` is a shared pointer and is still held on return, so the second call deadlocks."
      - "Add `defer c.mu.Unlock()`."

- code: 'for (int i = 0; i <= rows.size(); i++) csv += rows.get(i) + "\n";'
  problems:
    - - "Off-by-one in the loop bound: `<=` should be `<`."
      - "The last iteration reads past the end of the list and throws `IndexOutOfBoundsException`."
    - - "String concatenation in a loop is quadratic. Use a `StringBuilder`."
      - "Each `+=` copies everything built so far, which will be very slow on large exports."

- code: 'if datetime.now() < token.expires_at_utc: raise TokenExpired()'
  problems:
    - - "The condition is inverted."
      - "As written, valid tokens are rejected and expired ones get through."
      - "I think you meant `>=` here."
    - - "`datetime.now()` is naive local time, but the expiry is stored in UTC."
      - "On a server in another timezone this will be off by several hours. Use `datetime.now(timezone.utc)` and keep both sides aware."

- code: 'card.innerHTML = `<h3>${post.title}</h3><footer>${searchParams.get("ref")}</footer>`;'
  problems:
    - - "Stored XSS: `post.title` is written to `innerHTML` without escaping."
      - "An author can put markup in their title and have it execute for every reader. Set the heading with `textContent`."
    - - "The `ref` query parameter is inserted as raw HTML, which allows XSS."
      - "A crafted link is enough to run script through the footer. Escape the value taken from the URL."

- code: 'body, err := ioutil.ReadAll(r.Body)'
  problems:
    - - "There's no limit on the size of the request body."
      - "A client can stream gigabytes at this endpoint and we'll buffer all of it in memory."
      - "Wrap it in `http.MaxBytesReader` first."
    - - "`ioutil` has been deprecated since Go 1.16."
      - "nit: `io.ReadAll` is the current spelling, and lets you drop the old import."

- code: 'BigDecimal total = new BigDecimal(0.1).multiply(BigDecimal.valueOf(unitCents * quantity));'
  problems:
    - - "`new BigDecimal(0.1)` captures the binary floating-point error. Use the String constructor."
      - "That rate is really 0.1000000000000000055..., so the totals won't reconcile exactly."
    - - "`unitCents * quantity` is int arithmetic and can overflow."
      - "A large enough order wraps around to a negative amount before it's converted. Cast to `long` before multiplying."

- code: 'async def wait_ready(job): time.sleep(2); return job.ready() or await wait_ready(job)'
  problems:
    - - "Blocking call in a coroutine; use `await asyncio.sleep(2)`."
      - "`time.sleep` freezes the whole event loop, so no other task makes progress during those two seconds."
    - - "The recursion has no upper bound."
      - "A job that never becomes ready keeps this going until we hit `RecursionError`."
      - "Make this a loop with a maximum number of attempts, and give up with a clear error."

- code: 'const retries = (options as any).retries || 3;'
  problems:
    - - "The `as any` cast turns off type checking for this access."
      - "Add `retries` to the `Options` interface instead of casting; the compiler can't spot a typo as it is."
    - - "`||` treats 0 as missing. Use `??`."
      - "A caller who passes zero to disable retrying still gets three attempts."

- code: 'json.NewEncoder(out).Encode(report); tx.Commit()'
  problems:
    - - "The error from `Encode` is not checked."
      - "If writing the JSON fails partway, we leave a truncated report behind and never notice."
    - - "The error from `tx.Commit()` is ignored."
      - "Committing can fail on a serialization conflict, and we'd still tell the caller it was saved. Return that result."

- code: 'Executors.newFixedThreadPool(8).submit(() -> indexer.reindex(doc));'
  problems:
    - - "A new thread pool is created on every call and never shut down."
      - "Idle workers will pile up with each document. Reuse a single shared executor."
    - - "The returned `Future` is dropped, so exceptions from `reindex` are lost."
      - "When indexing throws, nothing is logged and search just goes stale. Inspect the task's result or handle the failure inside the lambda."

- code: 'page, since = int(request.args["page"]), date.fromisoformat(request.args["since"])'
  problems:
    - - "`page` isn't validated; a non-numeric value raises ValueError."
      - "`?page=abc` gives a 500. Catch the failed integer conversion and return a 400."
    - - "`fromisoformat` raises ValueError if `since` is malformed."
      - "Someone typing a date like 03/04/2024 gets an internal server error rather than a message about the expected format."

- code: 'const matches = items.filter((i) => new RegExp(query).test(i.name));'
  problems:
    - - "Building a regex from raw user input opens us up to ReDoS."
      - "`query` needs escaping: a pattern with nested quantifiers can pin the CPU through catastrophic backtracking."
    - - "The regex is recompiled for every item."
      - "Hoist `new RegExp` out of the callback, since it's the same on each iteration."

- code: 'client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}'
  problems:
    - - "TLS certificate verification is disabled."
      - "Anyone on the network path can impersonate the server. If it's self-signed, add its CA to `RootCAs`."
      - "`InsecureSkipVerify` shouldn't ship to production."
    - - "Creating a new transport per call defeats connection pooling."
      - "We pay for a fresh handshake on every request this way. Build the client once and keep it on the struct."

- code: 'log.debug("Loaded account " + mapper.writeValueAsString(repo.findById(id).get()));'
  problems:
    - - "`Optional.get()` is called without checking that a value is present."
      - "An unknown id throws a bare `NoSuchElementException`. Use `orElseThrow` with a proper not-found error."
    - - "This logs the entire account, which contains PII."
      - "Email addresses and tax numbers will be shipped to the log aggregator. The id alone is enough."
    - - "The message is built eagerly even when debug logging is off."
      - "We pay for a lookup and JSON serialization on every call just to throw the string away. Guard it with `isDebugEnabled()`."
