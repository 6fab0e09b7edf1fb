export async function* web() {}
