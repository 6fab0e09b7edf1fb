export async function* machines() {}
