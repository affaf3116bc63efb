# Model-labelled. Each `problems` entry is one problem on that line, in the words of several reviewers.
- code: 'rows = cursor.execute("SELECT * FROM orders WHERE owner = " + owner).fetchall()'
  problems:
    - - SQL injection through `owner`
      - The query is built by concatenating user input; use a parameterised query
      - An attacker who controls owner can change the statement that is run
    - - fetchall loads every order into memory
      - The result set is unbounded and can exhaust memory for large accounts
    - - SELECT * fetches columns that are never used
      - Name the columns instead of selecting all of them
- code: response = requests.get(url, verify=False)
  problems:
    - - The request has no timeout
      - This call can hang forever if the server stops answering
      - Pass timeout= so that a slow host cannot block the worker
    - - TLS certificate verification is turned off
      - verify=False makes a man-in-the-middle attack possible
    - - The URL comes from the user, which allows SSRF
      - A caller can make the server fetch internal services
- code: total = eval(formula) / len(items)
  problems:
    - - User input reaches eval
      - Arbitrary code execution through the formula
      - Don't evaluate untrusted strings; use ast.literal_eval
    - - Division by zero when items is empty
      - Raises ZeroDivisionError for an empty cart
- code: 'data = json.load(open(os.path.join(root, name)))'
  problems:
    - - The file is never closed
      - File handle leak; use a context manager
      - open() without with leaves the descriptor to the garbage collector
    - - Path traversal through name
      - A name such as ../../etc/passwd escapes the root directory
    - - No encoding is given, so the result depends on the locale
      - Open the file as UTF-8 explicitly
- code: digest = hashlib.md5(password.encode()).hexdigest()
  problems:
    - - MD5 is too weak for passwords
      - Passwords are hashed with a fast, broken algorithm; use bcrypt or argon2
    - - The hash is unsalted
      - Without a salt, equal passwords get equal digests
    - - password may be None here
      - Crashes with AttributeError when no password was sent
- code: subprocess.run(f"convert {path} out.png", shell=True)
  problems:
    - - Shell injection through path
      - With shell=True a crafted file name runs extra commands
    - - The exit status is ignored
      - A failed conversion goes unnoticed because the return code is not checked
    - - Concurrent requests overwrite the same out.png
      - Two requests race on one output file
- code: 'def add_tag(tag, tags=[]):'
  problems:
    - - Mutable default argument
      - The default list is shared between calls
      - Tags from earlier calls leak into later ones
    - - The function has no docstring
      - This public helper is undocumented
- code: 'for index in range(len(lines) - 1):'
  problems:
    - - Off-by-one error
      - The loop skips the last line
      - The final element of lines is never processed
    - - Use enumerate instead of indexing
      - Iterating over indexes is less readable than enumerate
- code: 'if token == request.headers["X-Token"]:'
  problems:
    - - The comparison is open to a timing attack
      - Use hmac.compare_digest for secrets
    - - KeyError when the header is absent
      - A request without X-Token gives a 500 instead of a 401
- code: account.balance = account.balance - amount
  problems:
    - - Race condition between the read and the write
      - Two concurrent withdrawals cause a lost update
      - This read-modify-write is not atomic
    - - A negative amount increases the balance
      - amount is not checked for being below zero
    - - The account can be overdrawn
      - Nothing makes sure that the funds are sufficient
- code: 'log.info("login %s %s", user.email, password)'
  problems:
    - - The password is written to the log
      - This logs a credential in plain text
    - - The level should be debug, since this fires on every request
      - Too noisy for the info level
- code: expires = datetime.now() + timedelta(days=30)
  problems:
    - - Naive datetime
      - Uses local time; compute the expiry in UTC
    - - 30 is a magic number
      - Move the lifetime into a named constant
- code: 'names = [Customer.objects.get(id=o.customer_id).name for o in orders]'
  problems:
    - - N+1 queries
      - This runs one query per order; use select_related
      - The database is hit once for each element
    - - DoesNotExist is not handled
      - A deleted customer makes the whole list fail
- code: code = str(random.randint(0, 999999))
  problems:
    - - The reset code is predictable
      - random is not cryptographically secure; use secrets
    - - Leading zeros are dropped, so the code can be shorter than six digits
      - The code is not padded to six digits
- code: return redirect(request.args.get("next"))
  problems:
    - - Open redirect
      - The next parameter can redirect users to an arbitrary site
    - - next can be None
      - There is no fallback when the parameter is missing
- code: return f"<h1>Hello {name}</h1>"
  problems:
    - - XSS through name
      - name is put into the HTML without escaping
      - A visitor can inject a script into the page
    - - The greeting is not translated
      - Hard-coded English text; wrap it in gettext
- code: settings = pickle.loads(request.data)
  problems:
    - - Unsafe deserialization of request data
      - Unpickling untrusted bytes allows remote code execution
    - - The size of the body is not limited
      - A huge request body is accepted
- code: order = Order.objects.get(id=order_id)
  problems:
    - - No check that the order belongs to the current user
      - IDOR, since any user can read other users' orders
      - Missing authorization
    - - order_id is not validated as an integer
      - A non-numeric order_id raises ValueError
- code: 'connect(host, port, retries=3, wait=0)'
  problems:
    - - host is not validated
      - Missing validation of host
    - - port is not validated
      - Missing validation of port
    - - The retries have no back-off
      - Retrying without a pause hammers a server that is already struggling
- code: price = round(net * 1.19, 2)
  problems:
    - - Floating-point arithmetic on money
      - Use Decimal, or cents get lost to rounding
    - - The tax rate is only right for Germany
      - The tax rate is right only for Germany and should come from the order's country
- code: 'cur.execute(f"SELECT * FROM invoices WHERE customer = ''{customer}''")'
  problems:
    - - "SQL injection: `customer` is interpolated directly into the statement."
      - "A name like O'Brien will break this query, and a crafted one could read everyone's invoices."
      - "Please use a placeholder and pass `(customer,)` as the second argument to `execute`."
    - - "Avoid `SELECT *` here; list the columns the caller uses."
      - "We only need the id and total, but this pulls back every field, including the PDF blob."
- code: 'resp, _ := http.Get(baseURL + "/v1/status")'
  problems:
    - - "The error returned by `http.Get` is discarded."
      - "When the connection is refused, `resp` is nil and the next line panics. Check `err` first."
      - "Please don't assign this to `_`; return it to the caller with some context."
    - - "`http.Get` uses the default client, which has no timeout."
      - "A stalled upstream will hang this goroutine forever. Build the request with a context that has a deadline."
    - - "Missing `defer resp.Body.Close()`."
      - "The body is never closed, so each poll leaks a connection."
- code: 'def add_tags(item, tags=[], type=None):'
  problems:
    - - "Mutable default argument: the same list is shared by every call."
      - "Tags appended for one item will show up on the next, since the `[]` is only created once."
      - "Default `tags` to None and build a fresh list in the body."
    - - "nit: `type` shadows the builtin."
      - "Could we call the last parameter `kind`? As it stands you can't use `type()` inside this function."
- code: 'go func() { totals[region] += fetchTotal(context.Background(), region) }()'
  problems:
    - - "Data race: several goroutines write to `totals` without synchronization."
      - "Go maps aren't safe for this; under load you'll get `fatal error: concurrent map writes`."
      - "Guard the update with a mutex, or send the results over a channel and add them up in one place."
    - - "Pass the request's `ctx` rather than `context.Background()`."
      - "These fetches keep running after the client disconnects, because cancellation never reaches them."
- code: 'subprocess.run(f"tar czf {archive} {folder}", shell=True)'
  problems:
    - - "Command injection risk: `folder` comes from the request and is run with `shell=True`."
      - "A directory name containing a semicolon would execute whatever follows it."
      - "Pass the arguments as a list and drop the shell."
    - - "The exit status is ignored. Add `check=True`."
      - "If tar fails, say on a full disk, we carry on and report the backup as successful."
- code: 'for _, p := range paths { f, _ := os.Open(p); defer f.Close(); scan(f) }'
  problems:
    - - "`defer` inside a loop doesn't run until the function returns."
      - "All the files stay open at once, so a big directory will exhaust file descriptors."
      - "Move the body into a helper so each file is closed at the end of its iteration."
    - - "Unchecked error from `os.Open`."
      - "If a path is missing or unreadable we hand `scan` a nil file and nobody finds out why the result is empty."
- code: 'if hashlib.md5(password.encode()).hexdigest() == user.password_hash:'
  problems:
    - - "MD5 is not suitable for password storage. Use argon2 or bcrypt."
      - "If this table ever leaks, fast unsalted digests like these are cracked in minutes."
    - - "Comparing with `==` isn't constant-time."
      - "The equality check stops at the first differing character, which gives a timing side channel."
      - "Use `hmac.compare_digest` for the comparison."
- code: 'name, age := payload["name"].(string), payload["age"].(float64)'
  problems:
    - - "Unchecked type assertion on `payload[\"name\"]` will panic if it isn't a string."
      - "A request that leaves out the name crashes the handler. Use the comma-ok form and return a 400."
    - - "`.(float64)` panics when age is absent or isn't a number."
      - "The mobile client sends age in quotes, so that assertion will fail at runtime. Check `ok` before using it."
- code: 'names = [Author.objects.get(id=b.author_id).name for b in Book.objects.all()]'
  problems:
    - - "N+1 query: this fetches each book's author separately."
      - "That's one round trip to the database per row. `select_related(\"author\")` would get it all in a single join."
    - - "`Book.objects.all()` includes soft-deleted books."
      - "Titles that were removed will still contribute to this list. Filter on `deleted_at__isnull=True` like the other views."
- code: 'return fmt.Errorf("Failed to connect with password %s: %v", cfg.Password, err)'
  problems:
    - - "This puts the database password in the error message."
      - "Credentials will end up in our logs as soon as a connection fails. Report the host instead."
    - - "Use `%w` so the underlying error is wrapped."
      - "Formatting with `%v` flattens the cause, so `errors.Is` in the retry loop will never match."
    - - "nit: Go error strings shouldn't be capitalized."
      - "Lowercase \"Failed\", please; it usually gets printed in the middle of another message."
- code: 'score = hits / total_requests + latency_sum / len(samples)'
  problems:
    - - "Division by zero when `total_requests` is 0."
      - "Right after startup no requests have been served, so the hit ratio raises. Treat it as 0 in that case."
    - - "An empty `samples` list causes a ZeroDivisionError."
      - "Check that there's at least one sample before averaging the latency."
      - "`len(samples)` can be zero if the window was just flushed."
- code: 'token := fmt.Sprintf("%d", rand.Int63())'
  problems:
    - - "`math/rand` isn't cryptographically secure; use `crypto/rand` for reset tokens."
      - "These values are predictable, so an attacker could work out another user's reset link."
    - - "nit: `strconv.FormatInt` is the more direct way to turn an integer into a string."
      - "No need for `Sprintf` just to convert one number; it adds format parsing and an allocation."
- code: 'config = yaml.load(open(upload_path), Loader=yaml.UnsafeLoader)'
  problems:
    - - "Unsafe deserialization of an uploaded file. Use `yaml.safe_load`."
      - "This loader can construct arbitrary Python objects, so whoever supplies the YAML can run code on the server."
    - - "The file handle is never closed."
      - "Use a `with` block rather than relying on garbage collection to release the file."
- code: 'func (c Counter) Inc() { c.mu.Lock(); c.n++ }'
  problems:
    - - "Value receiver: the increment is applied to a copy and lost."
      - "This needs to be `(c *Counter)`, otherwise the caller's count stays at zero."
    - - "The mutex is locked but never unlocked."
      - "`mu` is a shared pointer and is still held on return, so the second call deadlocks."
      - "Add `defer c.mu.Unlock()`."
- code: 'if datetime.now() < token.expires_at_utc: raise TokenExpired()'
  problems:
    - - "The condition is inverted."
      - "As written, valid tokens are rejected and expired ones get through."
      - "I think you meant `>=` here."
    - - "`datetime.now()` is naive local time, but the expiry is stored in UTC."
      - "On a server in another timezone this will be off by several hours. Use `datetime.now(timezone.utc)` and keep both sides aware."
- code: 'body, err := ioutil.ReadAll(r.Body)'
  problems:
    - - "There's no limit on the size of the request body."
      - "A client can stream gigabytes at this endpoint and we'll buffer all of it in memory."
      - "Wrap it in `http.MaxBytesReader` first."
    - - "`ioutil` has been deprecated since Go 1.16."
      - "nit: `io.ReadAll` is the current spelling, and lets you drop the old import."
- code: 'async def wait_ready(job): time.sleep(2); return job.ready() or await wait_ready(job)'
  problems:
    - - "Blocking call in a coroutine; use `await asyncio.sleep(2)`."
      - "`time.sleep` freezes the whole event loop, so no other task makes progress during those two seconds."
    - - "The recursion has no upper bound."
      - "A job that never becomes ready keeps this going until we hit `RecursionError`."
      - "Make this a loop with a maximum number of attempts, and give up with a clear error."
- code: 'json.NewEncoder(out).Encode(report); tx.Commit()'
  problems:
    - - "The error from `Encode` is not checked."
      - "If writing the JSON fails partway, we leave a truncated report behind and never notice."
    - - "The error from `tx.Commit()` is ignored."
      - "Committing can fail on a serialization conflict, and we'd still tell the caller it was saved. Return that result."
- code: 'page, since = int(request.args["page"]), date.fromisoformat(request.args["since"])'
  problems:
    - - "`page` isn't validated; a non-numeric value raises ValueError."
      - "`?page=abc` gives a 500. Catch the failed integer conversion and return a 400."
    - - "`fromisoformat` raises ValueError if `since` is malformed."
      - "Someone typing a date like 03/04/2024 gets an internal server error rather than a message about the expected format."
- code: 'client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}'
  problems:
    - - "TLS certificate verification is disabled."
      - "Anyone on the network path can impersonate the server. If it's self-signed, add its CA to `RootCAs`."
      - "`InsecureSkipVerify` shouldn't ship to production."
    - - "Creating a new transport per call defeats connection pooling."
      - "We pay for a fresh handshake on every request this way. Build the client once and keep it on the struct."
