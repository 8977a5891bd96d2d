#pragma once

constexpr int white = 255;
