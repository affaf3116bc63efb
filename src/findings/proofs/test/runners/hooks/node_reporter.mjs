// A reporter for `node --test`: one line of JSON for each test or suite that starts or ends.
const isSet = (mark) => mark !== undefined && mark !== false;

export default async function* report(events) {
  for await (const { type, data } of events) {
    if (!["test:start", "test:pass", "test:fail"].includes(type)) continue;
    const error = data.details?.error;
    const cause = error?.cause ?? error;
    yield JSON.stringify({
      event: type.slice("test:".length),
      name: String(data.name),
      nesting: data.nesting,
      file: data.file ?? null,
      line: data.line ?? null,
      suite: data.details?.type === "suite",
      skipped: isSet(data.skip) || isSet(data.todo),
      marked: isSet(data.expectFailure),
      failure: error?.failureType ?? "",
      reason: cause === undefined ? "" : `${cause?.code ?? ""} ${cause?.name ?? ""}: ${cause?.message ?? cause}`,
      trace: String(cause?.stack ?? ""),
    }) + "\n";
  }
}
