// File the invoices in my inbox
const { content } = await fs.list_directory({ path: "inbox" });
const names = content.split("\n").map(line => line.replace("[FILE] ", ""));
const invoices = [];
for (const [i, name] of names.entries()) {
  const file = await fs.read_text_file({ path: `inbox/${name}` });
  if (file.content.includes("invoice")) invoices.push(name);
  progress(i + 1, names.length, "Reading files");
}
note(`Found ${invoices.length} invoices among ${names.length} files`);
const moved = await Promise.allSettled(invoices.map(n => fs.move_file({
  source: `inbox/${n}`,
  destination: `inbox/invoice-${n}`,
})));
const renamed = moved.filter(m => m.status === "fulfilled").length;
note(`Renamed ${renamed} of ${invoices.length} invoices`);
return { read: names.length, renamed };
