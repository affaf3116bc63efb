"""The formats that findings are printed in."""
