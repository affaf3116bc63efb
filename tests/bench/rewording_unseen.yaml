# Model-labelled. Each `problems` entry is one problem on that line, in the words of several reviewers.
- code: 'const profile = JSON.parse(fs.readFileSync(profilePath, "utf8"));'
  problems:
    - - "`readFileSync` blocks the event loop inside a request handler."
      - "Every other request has to wait while we go to disk here. Could this be `await fs.promises.readFile`?"
    - - "`JSON.parse` throws on malformed input and nothing catches it."
      - "If the file is empty or half-written, the SyntaxError takes the whole worker down."
      - "Wrap the parse in try/catch and fall back to the default profile."
- code: 'String label = order.getCustomer().getName() + " / " + coupon.getCode();'
  problems:
    - - "`getCustomer()` returns null for guest checkouts, so this can throw a NullPointerException."
      - "Guest orders don't have a customer attached. Guard that before asking for the name."
    - - "Possible NPE: `coupon` is null when no discount was applied."
      - "Most orders have no coupon, and `getCode()` will blow up on those."
      - "Only append the code if `coupon != null`."
- code: 'users.forEach(async (u) => { await mailer.send(u.email, `<p>Hi ${u.displayName}</p>`); });'
  problems:
    - - "`forEach` doesn't wait for async callbacks, so the function returns before any mail has gone out."
      - "These promises are left floating. Use `for...of`, or `await Promise.all(users.map(...))`."
      - "The job will be marked done while the sends are still in flight."
    - - "`displayName` is user-controlled and goes into the HTML unescaped."
      - "Someone could set their name to an `<a>` tag and get a phishing link into mail from our domain. Encode it first."
- code: 'if (role == "admin" || attempts > 3) {'
  problems:
    - - "Strings are compared by reference with `==` in Java. Use `\"admin\".equals(role)`."
      - "This only works when `role` happens to be interned; a value loaded from the database will never match."
    - - "Magic number: pull the 3 out into a named constant."
      - "What does 3 stand for? Something like `MAX_LOGIN_ATTEMPTS` would read better."
- code: 'const city = user.address.city ?? settings.locale.defaultCity;'
  problems:
    - - "`address` is optional on `User`, so reading `.city` can throw a TypeError."
      - "This crashes for anyone who skipped the address step at signup. Use `user.address?.city`."
    - - "`settings.locale` may be undefined until the config has loaded."
      - "The fallback needs a guard too: new workspaces have no locale, so looking up `defaultCity` throws."
      - "Suggest `settings.locale?.defaultCity`."
- code: 'public static SimpleDateFormat FORMAT = new SimpleDateFormat("YYYY-MM-dd");'
  problems:
    - - "`SimpleDateFormat` is not thread-safe and shouldn't be shared through a static field."
      - "Two requests formatting at the same moment can corrupt each other's output. `DateTimeFormatter` doesn't have that problem."
    - - "`YYYY` is the week-based year; you want `yyyy`."
      - "With this pattern, 30 December 2024 prints as 2025-12-30."
    - - "This field should be `final`."
      - "It's named like a constant, but any class can reassign it."
- code: 'useEffect(() => { setInterval(() => refresh(accountId), 5000); }, []);'
  problems:
    - - "The interval is never cleared. Return a cleanup function from the effect."
      - "Polling carries on after the component unmounts, and each remount adds another timer."
    - - "`accountId` is missing from the dependency array."
      - "Stale closure: after switching accounts this still refreshes the one from the first render."
      - "The effect should re-run when `accountId` changes, so `[]` needs to be `[accountId]`."
- code: 'String header = new BufferedReader(new FileReader(path)).readLine().trim();'
  problems:
    - - "Resource leak: the reader is never closed."
      - "Use try-with-resources, otherwise we hold on to a file handle for every import."
    - - "`readLine()` returns null at end of stream, so `trim()` can throw."
      - "An empty file gives an NPE here."
    - - "`FileReader` uses the platform default charset on Java 11. Specify UTF-8."
      - "Accented column names will come out garbled on the Windows hosts because no encoding is given."
- code: 'app.get("/files", (req, res) => res.sendFile(path.join(UPLOADS, req.query.name)));'
  problems:
    - - "Path traversal: `req.query.name` is joined onto the directory without validation."
      - "A name with `../` segments lets the caller read anything the process can."
      - "Resolve the path and confirm it's still under `UPLOADS`, or use the `root` option."
    - - "This route has no authentication middleware."
      - "Anyone can download customer uploads without logging in. Shouldn't `requireUser` be on here?"
- code: 'if (!cache.containsKey(id)) cache.put(id, loader.load(id));'
  problems:
    - - "Check-then-act race: `containsKey` followed by `put` isn't atomic."
      - "Two threads can both see a miss and load the same entry twice."
      - "`computeIfAbsent(id, loader::load)` does this in one step."
    - - "Nothing is ever evicted from this cache."
      - "The map grows with every distinct id until the heap runs out. Give it a maximum size or a TTL."
- code: 'const top = props.scores.sort().slice(0, 9); // ten highest'
  problems:
    - - "`sort()` works in place, so this mutates a prop."
      - "The parent's array gets reordered as a side effect of rendering. Copy it first or use `toSorted`."
    - - "Without a comparator the numbers are sorted as ascending strings."
      - "100 ends up before 25 and 9 comes last, so these aren't the highest scores. Pass `(a, b) => b - a`."
    - - "Off by one: the end index of `slice` is exclusive."
      - "The comment says ten, but this returns nine items."
- code: 'try { ledger.post(entry); } catch (Throwable t) { }'
  problems:
    - - "Empty catch block silently swallows the failure."
      - "If posting fails, the entry just disappears and there's no trace of it. At least log it, and preferably rethrow."
    - - "Catching `Throwable` is too broad."
      - "This also traps things like `OutOfMemoryError`, which we can't recover from."
      - "Narrow this to `LedgerException`."
- code: 'const client = new BillingClient({ apiKey: "billing-prod-key", baseUrl: "https://staging.example.com" });'
  problems:
    - - "Hardcoded API key. Load it from the environment or the secret store."
      - "Everyone with read access to the repo now has this credential, so it needs to be removed and rotated."
    - - "The base URL is hardcoded; it should come from config."
      - "Production builds will talk to staging with this address baked in."
- code: 'for (int i = 0; i <= rows.size(); i++) csv += rows.get(i) + "\n";'
  problems:
    - - "Off-by-one in the loop bound: `<=` should be `<`."
      - "The last iteration reads past the end of the list and throws `IndexOutOfBoundsException`."
    - - "String concatenation in a loop is quadratic. Use a `StringBuilder`."
      - "Each `+=` copies everything built so far, which will be very slow on large exports."
- code: 'card.innerHTML = `<h3>${post.title}</h3><footer>${searchParams.get("ref")}</footer>`;'
  problems:
    - - "Stored XSS: `post.title` is written to `innerHTML` without escaping."
      - "An author can put markup in their title and have it execute for every reader. Set the heading with `textContent`."
    - - "The `ref` query parameter is inserted as raw HTML, which allows XSS."
      - "A crafted link is enough to run script through the footer. Escape the value taken from the URL."
- code: 'BigDecimal total = new BigDecimal(0.1).multiply(BigDecimal.valueOf(unitCents * quantity));'
  problems:
    - - "`new BigDecimal(0.1)` captures the binary floating-point error. Use the String constructor."
      - "That rate is really 0.1000000000000000055..., so the totals won't reconcile exactly."
    - - "`unitCents * quantity` is int arithmetic and can overflow."
      - "A large enough order wraps around to a negative amount before it's converted. Cast to `long` before multiplying."
- code: 'const retries = (options as any).retries || 3;'
  problems:
    - - "The `as any` cast turns off type checking for this access."
      - "Add `retries` to the `Options` interface instead of casting; the compiler can't spot a typo as it is."
    - - "`||` treats 0 as missing. Use `??`."
      - "A caller who passes zero to disable retrying still gets three attempts."
- code: 'Executors.newFixedThreadPool(8).submit(() -> indexer.reindex(doc));'
  problems:
    - - "A new thread pool is created on every call and never shut down."
      - "Idle workers will pile up with each document. Reuse a single shared executor."
    - - "The returned `Future` is dropped, so exceptions from `reindex` are lost."
      - "When indexing throws, nothing is logged and search just goes stale. Inspect the task's result or handle the failure inside the lambda."
- code: 'const matches = items.filter((i) => new RegExp(query).test(i.name));'
  problems:
    - - "Building a regex from raw user input opens us up to ReDoS."
      - "`query` needs escaping: a pattern with nested quantifiers can pin the CPU through catastrophic backtracking."
    - - "The regex is recompiled for every item."
      - "Hoist `new RegExp` out of the callback, since it's the same on each iteration."
- code: 'log.debug("Loaded account " + mapper.writeValueAsString(repo.findById(id).get()));'
  problems:
    - - "`Optional.get()` is called without checking that a value is present."
      - "An unknown id throws a bare `NoSuchElementException`. Use `orElseThrow` with a proper not-found error."
    - - "This logs the entire account, which contains PII."
      - "Email addresses and tax numbers will be shipped to the log aggregator. The id alone is enough."
    - - "The message is built eagerly even when debug logging is off."
      - "We pay for a lookup and JSON serialization on every call just to throw the string away. Guard it with `isDebugEnabled()`."
