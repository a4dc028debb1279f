// The theme that was chosen in the admin, set before the first paint.
const theme = JSON.parse(localStorage.getItem("adminTheme") ?? '"auto"');
document.documentElement.classList.toggle("dark", theme === "dark" || (theme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches));
